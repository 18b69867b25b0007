"""Decision records, reviews, prompt blocks, the MCP server and the documented Python API."""

import asyncio
import os
import re
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from helpers import POLLING, saved
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mcp import Client, StdioServerParameters

from whyso import Whyso
from whyso.agents.rivals import decision_in
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.records import Argument, Solution
from whyso.retrieval.sources.intake import Intake
from whyso.retrieval.sources.plain import read_plain
from whyso.ui.markdown.adr import decision_record
from whyso.ui.markdown.inline import link, literal

ROOT = Path(__file__).parents[2]
ACTIVE = ["@dev", "#12", "<img src=x>", "![a](http://x.example)", "*a*", "`", "``b`", "\\", "&lt;"]


def rendered(markdown):
    return BeautifulSoup(MarkdownIt().render(markdown), "html.parser")


def outside_code(page):
    return " ".join(text for text in page.find_all(string=True) if text.parent.name != "code")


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


@given(st.lists(st.sampled_from([*ACTIVE, "a", " ", "\n", "(", ")", ".", '"']), max_size=8))
def test_any_text_reads_the_same_and_does_nothing(parts):
    text = f"x {''.join(parts)} x"
    page = rendered(literal(text))
    assert page.get_text().split() == text.split()
    assert {tag.name for tag in page.find_all()} <= {"p", "code"}
    assert not re.search("[@#]", outside_code(page))


def test_a_link_cannot_be_broken_out_of():
    page = rendered(link("a] b", "https://x.example/a) ![b](c") + link("c", "javascript:alert(1)"))
    assert [tag.name for tag in page.p.find_all()] == ["a", "code"]


def test_a_record_has_madrs_sections_and_only_real_quotes(cli, demo_home):
    ran = cli("adr", "PARCEL-3")
    headings = [tag.text for tag in rendered(ran.out.split("---\n", 2)[2]).find_all("h2")]
    assert headings == [
        "Context and Problem Statement",
        "Considered Options",
        "Decision Outcome",
        "Pros and Cons of the Options",
        "More Information",
    ]
    said = {quote.text for quote in Whyso().show("PARCEL-3").sentences()}
    for line in rendered(ran.out).find_all("li"):
        assert line.a["href"].startswith("https://tracker.example/browse/PARCEL-3")
        assert any(text in line.text for text in said)
    assert re.search('Chosen option: "[^"]*Postgres', ran.out)
    assert "it has s" in cli("adr", "PARCEL-1", "--solution", "nope").err


def test_a_separate_decision_is_no_rival(demo):
    texts = [
        "Evict cache entries in least recently used order.",
        "We could evict cache entries at random instead.",
        "Random eviction throws out hot entries.",
        "Rename the logging flag to verbose.",
        "The logging flag could be called debug instead.",
    ]
    item = {"key": "T-1", "title": "Cache eviction", "posts": [{"text": text} for text in texts]}
    thread = read_plain(item, Intake())
    lru, random, against, verbose, debug = ((quote,) for quote in thread.sentences())
    objection = Argument(stance="con", quotes=against)
    solutions = (
        Solution(id="verbose", quotes=verbose, outcome="adopted"),
        Solution(id="debug", quotes=debug, outcome="open"),
        Solution(id="lru", quotes=lru, outcome="adopted"),
        Solution(id="random", quotes=random, outcome="rejected", arguments=(objection,)),
    )
    thread = thread.model_copy(update={"solutions": solutions})
    embedder = Embedder(demo.settings.cache, Reporter())
    main, other, undecided = (
        decision_in(thread, id, embedder) for id in (None, "verbose", "debug")
    )
    assert (main.solution.id, [s.id for s in main.rivals]) == ("lru", ["random"])
    assert [s.id for s in other.rivals] == ["debug"]
    assert 'status: "accepted"' in decision_record(main)
    assert 'status: "proposed"' in decision_record(undecided)
    assert "Chosen option" not in decision_record(undecided)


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
        ("two", "I think we should shard the map per @core, because one lock will not scale."),
    )
    for pull, comments in (earlier, current):
        saved(tmp_path / "r" / f"{pull['number']}.json", {"pull": pull, "comments": comments})
    cli("add", tmp_path / "r")
    out = cli("review", "o/r#2").out
    _, raised, unanswered, threads, people = out.split("\n### ")
    assert "configurable" in raised and "shard" in raised
    assert "shard" in unanswered and "configurable" not in unanswered
    assert "/pull/1" in threads and "veteran" in people
    assert "@" not in outside_code(rendered(out)) and not rendered(out).find("b")


@pytest.mark.parametrize("characters", [500, 900, 4000])
def test_a_context_block_is_bounded(cli, demo_home, characters):
    out = cli("show", "PARCEL-1", "--format", "context", "--max-chars", characters).out
    assert len(out.rstrip()) <= characters and "PARCEL-1" in out
    assert ("left out" in out) == (characters < 4000)


def test_the_mcp_server_answers_the_official_client(demo_home):
    async def talk():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "whyso", "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:
            calls = [
                ("why", {"question": POLLING}),
                ("why", {"question": "Why is the dashboard written in Elm?"}),
                ("show", {"key": "PARCEL-3"}),
                ("history", {"topic": "payload size limit"}),
                ("blame", {"file": "no-such-file.py", "line": 3}),
                ("show", {"key": "http://127.0.0.1:1/browse/EX-1"}),
            ]
            return await client.list_tools(), [await client.call_tool(*call) for call in calls]

    listed, results = asyncio.run(talk())
    why, declined, show, history, blame, linked = (result.content[0].text for result in results)
    assert {tool.name for tool in listed.tools} == {"why", "show", "history", "blame"}
    assert [result.is_error for result in results] == [False] * 4 + [True] * 2
    assert "prox" in why and "https://tracker.example/browse/PARCEL-1" in why
    assert "Nothing on record" in declined and "Redis" in show and "PARCEL-11" in history
    assert "is not a file" in blame and "is not in the store" in linked


def test_the_documented_examples_run(demo_home, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
        printed = capsys.readouterr().out.splitlines()
        assert set(re.findall(r"# prints: (.*)", example)) <= set(printed)
    assert names["answer"].status == "answered"
