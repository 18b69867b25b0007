from helpers import saved
from rendered_markdown import outside_code, rendered


def pull_request(number, title, *posts):
    url = f"https://github.example/o/r/pull/{number}"
    return {
        "number": number,
        "html_url": url,
        "title": title,
        "state": "open",
        "user": {"login": posts[0][0]},
        "body": posts[0][1],
        "created_at": f"2024-0{number}-01T00:00:00Z",
    }, [
        {
            "id": 10 * number + n,
            "user": {"login": author},
            "body": text,
            "created_at": f"2024-0{number}-1{n}T00:00:00Z",
            "html_url": f"{url}#discussion_r{n}",
            "path": "cache.py",
            "in_reply_to_id": answers[0] if answers else None,
        }
        for n, (author, text, *answers) in enumerate(posts[1:])
    ]


def test_a_review_lists_points_what_went_unanswered_and_the_past(cli, tmp_path):
    earlier = pull_request(
        1,
        "Bound the cache with LRU eviction",
        ("first", "I propose to bound the cache and evict the least recently used entry."),
        ("veteran", "I am against LRU eviction, because it needs a lock on every read."),
    )
    current = pull_request(
        2,
        "Evict cache entries by LRU <b>",
        ("opener", "This bounds the cache, and evicts the least recently used entry."),
        ("one", "I suggest we make the cache size configurable, because hosts differ."),
        ("opener", "Good idea, done.", 20),
        ("three", "Please rename this variable."),
        ("two", "I think we should shard the map per @core, because one lock will not scale."),
    )
    for pull, comments in (earlier, current):
        saved(tmp_path / "r" / f"{pull['number']}.json", {"pull": pull, "comments": comments})
    cli("add", tmp_path / "r")
    out = cli("review", "o/r#2").out
    _, unanswered, answered, threads, people = out.split("\n### ")
    assert "configurable" in answered and "shard" not in answered
    assert "shard" in unanswered and "configurable" not in unanswered
    assert "rename" not in out and "This bounds" not in unanswered + answered
    assert "/pull/1" in threads and "veteran" in people
    assert "@" not in outside_code(rendered(out)) and not rendered(out).find("b")
