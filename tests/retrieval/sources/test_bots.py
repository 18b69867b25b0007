import pytest
from exports import csv_text, read, rss
from helpers import jira_issue

from whyso.records import Post
from whyso.retrieval.sources.posts import converted_again

PULL = "https://github.com/o/r/pull/1"


def in_every_form(author, body):
    rows = [["Issue key", "Summary", "Comment"], ["EX-1", "T", f"2024-01-02;{author};{body}"]]
    exports = [
        jira_issue(comments=[{"author": {"displayName": author}, "body": body}]),
        csv_text(rows),
        rss(f'<comments><comment id="1" author="{author}">{body}</comment></comments>'),
        {"key": "A-1", "title": "T", "posts": [{"text": ""}, {"author": author, "text": body}]},
        {"url": PULL, "title": "T", "comments": [{"author": {"login": author}, "body": body}]},
        f'From: "{author}" <a@x.example>\nSubject: T\n\n{body}',
    ]
    return {read(export)[0].posts[-1].bot for export in exports}


@pytest.mark.parametrize(
    ("author", "body", "is_bot"),
    [
        ("Copilot Team Lead", "WebP files are a third of the size.", False),
        ("dev.bot", "I agree, since AVIF takes too long to encode.", False),
        ("Jenkins", "The build failed because the disk was full.", False),
        ("hudson", "Tests passed, so we can merge.", False),
        ("ann", "Build failed.", False),
        ("Jenkins", "Build #12 failed: https://ci.example/12", True),
        ("ci-bot", "All checks passed.", True),
        ("Hadoop QA", "-1 overall. Here are the results of testing the latest attachment", True),
        ("hudson", "SUCCESS: Integrated in Queue-trunk #7", True),
        ("asfgit", "Refer to this link for build results: https://ci.example/12", True),
        ("stale[bot]", "Is this still wanted?", True),
    ],
)
def test_a_name_alone_drops_nobodys_words(author, body, is_bot):
    assert in_every_form(author, body) == {is_bot}


@pytest.mark.parametrize(
    ("login", "is_kept"),
    [("Copilot", True), ("devin-ai-integration[bot]", True), ("dependabot[bot]", False)],
)
def test_a_coding_agents_pull_request_keeps_its_description(login, is_kept):
    body, user = "Tests pass. A cap bounds the cache.", {"login": login, "type": "Bot"}
    common = {"title": "T", "state": "open", "body": body}
    comment = {"event": "commented", "id": 1, "user": user, "body": "Done."}
    backup = {"pull": common | {"html_url": PULL, "user": user}, "events": [comment]}
    node = common | {"url": PULL, "author": {"login": f"app/{login}", "is_bot": True}}
    from_backup, from_node = read([backup, node])
    assert from_backup.posts[0].text == from_node.posts[0].text == body * is_kept
    assert from_backup.posts[1].bot


@pytest.mark.parametrize(
    ("author", "id", "raw", "is_bot"),
    [
        ("dev.bot", "1", "I agree.", False),
        ("Copilot", "description", "A cap bounds the cache.", False),
        ("Copilot", "1", "Done.", True),
        ("DrahtBot", "1", "Needs rebase", True),
        ("Automation for Jira", "1", "Moved.", True),
        ("hudson", "1", "SUCCESS: Integrated in Queue-trunk #7", True),
    ],
)
def test_an_older_store_gets_back_the_words_that_it_dropped(author, id, raw, is_bot):
    stored = Post(id=id, author=author, date=None, url=PULL, text="", raw=raw, bot=True)
    assert converted_again(stored).text == ("" if is_bot else raw)
