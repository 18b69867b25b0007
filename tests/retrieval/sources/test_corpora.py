"""Real exports and trackers."""

import json
import re
import tarfile

import pytest

from whyso.api import Whyso
from whyso.records import UNKNOWN_AUTHOR, Thread
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.omissions import Omissions


@pytest.mark.parametrize(
    ("name", "threads"),
    [("jira-apache-recent", 484), ("jira-hadoop-long", 480), ("github-tls-ech", 624)],
)
def test_a_corpus_is_read_whole(shared, name, threads):
    found = list(read_path(shared / "corpora" / f"{name}.tar.xz"))
    assert all(isinstance(item, Thread) for item in found)
    assert len({thread.key for thread in found}) == threads


@pytest.mark.parametrize(
    ("sample", "threads", "posts", "lacks"),
    [
        ("jira-xml/clojure-server-2012.xml", 220, 842, set()),
        ("jira-xml/paxlogging-cloud-2020.xml", 310, 946, set()),
        ("jira-csv/cloud-all-fields.csv", 2, 8, set()),
        ("jira-csv/demo-cloud-no-comments.csv", 19, 19, {"no_comments"}),
        ("jira-csv/asf-current-fields-2020.csv", 77, 77, {"no_comments", "no_titles"}),
        ("jira-cloud/search-issues.json", 18, 42, set()),
        ("jira-cloud/search-jql-last-page.json", 10, 10, set()),
        ("gh-cli/pr-view-1.json", 1, 10, set()),
        ("gh-cli/issue-list-utf16.json", 5, 5, {"no_comments", "no_links", "no_description"}),
        ("adr", 7, 7, set()),
    ],
)
def test_a_sample_imports_whole_or_names_what_it_lacks(shared, sample, threads, posts, lacks):
    omissions = Omissions(keep_restricted=True)
    found = list(read_path(shared / "samples" / sample, omissions))
    assert (len(found), sum(len(thread.posts) for thread in found)) == (threads, posts)
    assert {notice.code for notice in omissions.notices()} == lacks


def jira_originals(issue):
    fields = issue["fields"]
    yield "description", fields["reporter"]["name"], fields["description"], issue["key"]
    for id, value in fields.items():
        if id.startswith("customfield_"):
            yield id, UNKNOWN_AUTHOR, value, issue["key"]
    for comment in fields["comment"]["comments"]:
        yield comment["id"], comment["author"]["name"], comment["body"], f"Id={comment['id']}"
    for entry in fields["worklog"]["worklogs"]:
        yield (
            f"worklog-{entry['id']}",
            entry["author"]["name"],
            entry["comment"],
            f"Id={entry['id']}",
        )


def github_originals(backup):
    for post in [backup["pull"] | {"id": "description"}, *backup["events"], *backup["comments"]]:
        if post.get("body"):
            yield str(post["id"]), post["user"]["login"], post["body"], post["html_url"]


@pytest.mark.parametrize(
    ("corpus", "members", "originals"),
    [
        ("jira-zookeeper", ("ZOOKEEPER-2693.json", "ZOOKEEPER-1277.json"), jira_originals),
        ("github-secp256k1", ("/826.json", "/1564.json"), github_originals),
    ],
)
def test_every_quote_is_a_span_of_the_post_it_links_to(
    shared, tmp_path, corpus, members, originals
):
    with tarfile.open(shared / "corpora" / f"{corpus}.tar.xz") as tar:
        files = [tar.extractfile(member).read() for member in tar if member.name.endswith(members)]
    whyso, checked = Whyso(), 0
    for content in files:
        (tmp_path / "thread.json").write_bytes(content)
        whyso.add(tmp_path / "thread.json", embed=False)
        original = json.loads(content)
        thread = whyso.show(original.get("key") or original["pull"]["html_url"])
        raw = {id: rest for id, *rest in originals(original)}
        texts = {post.id: post.text for post in thread.posts}
        mined = [q for s in thread.solutions for q in (*s.quotes, *s.argued(), *s.outcome_quotes)]
        decision = thread.decision
        decided = [*decision.problem, decision.choice, *decision.reasons, *decision.against]
        for quote in filter(None, [*thread.problem, *mined, *decided]):
            author, body, link = raw[quote.post]
            assert texts[quote.post][quote.start : quote.end] == quote.text
            assert quote.url.endswith(link)
            assert quote.author == author or body.lower().startswith(
                f"github user {quote.author.lower()} "
            )
            remaining = iter(re.findall(r"[^\W_]", body))
            assert all(letter in remaining for letter in re.findall(r"[^\W_]", quote.text))
            checked += 1
    assert checked > 20
