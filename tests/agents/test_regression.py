"""Four questions about real trackers, to which nothing was fitted.

Importing and embedding a whole tracker takes minutes. So each test's store holds only the threads
that keyword search ranks nearest to its question, which are also the likeliest to mislead.
"""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from whyso import Whyso
from whyso.records import Rationale
from whyso.retrieval.keywords import query_terms

NEAREST = 16
SECP, ZOOKEEPER = "github-secp256k1", "jira-zookeeper"


def title_and_text(export):
    if fields := export.get("fields"):
        comments = [comment["body"] for comment in fields["comment"]["comments"]]
        return fields["summary"], " ".join([fields["description"] or "", *comments])
    opening = export.get("pull") or export["issue"]
    return opening["title"], " ".join(p.get("body") or "" for p in [opening, *export["events"]])


def threads_in(archive):
    """The archive has a file for each thread."""
    with tarfile.open(archive, "r|xz") as members:
        for member in members:
            if member.name.endswith(".json") and member.name[-6].isdigit():
                content = members.extractfile(member).read().decode()
                yield *title_and_text(json.loads(content)), content


@pytest.fixture(scope="module")
def index(shared):
    with closing(sqlite3.connect(":memory:")) as index:
        columns = "title, text, content UNINDEXED, corpus UNINDEXED"
        index.execute(f"CREATE VIRTUAL TABLE threads USING fts5({columns}, tokenize=porter)")
        for corpus in (SECP, ZOOKEEPER):
            rows = threads_in(shared / "corpora" / f"{corpus}.tar.xz")
            index.executemany(f"INSERT INTO threads VALUES (?, ?, ?, '{corpus}')", rows)
        yield index


@pytest.fixture
def near(index, tmp_path):
    def store_for(corpus, question, threads=NEAREST):
        nearest = index.execute(
            "SELECT content FROM threads WHERE threads MATCH ? AND corpus = ?"
            " ORDER BY bm25(threads, 3.0, 1.0) LIMIT ?",
            [" OR ".join(f'"{term}"' for term in query_terms(question)), corpus, threads],
        )
        (tmp_path / corpus).mkdir()
        for number, [content] in enumerate(nearest):
            (tmp_path / corpus / f"{number}.json").write_text(content, encoding="utf-8")
        whyso = Whyso()
        whyso.add(tmp_path / corpus)
        return whyso

    return store_for


@pytest.fixture
def ask(near):
    return lambda corpus, question: near(corpus, question).ask(question, quick=True, early=True)


def numbers(threads):
    return [int(thread.key.rpartition("#")[2]) for thread in threads]


def test_a_pull_request_that_went_on_elsewhere_is_not_rejected(ask):
    answer = ask(SECP, "Why was the endomorphism optional, and then not?")
    assert {826, 830} & set(numbers(answer.threads))
    assert any("patent" in reason.text for reason in answer.reasons)
    assert answer.outcome != "rejected"


def test_the_latest_decision_comes_before_the_older_one(ask):
    answer = ask(SECP, "Why does the signing table default to 86 kB?")
    assert numbers(answer.threads[:1]) == [1564]


def test_a_history_holds_most_of_its_turning_points_in_order(near):
    topic = "contexts and their precomputed tables"
    whyso = near(SECP, topic, threads=60)
    # Mining a dozen long threads takes a minute, and only decides which sentence a line quotes.
    whyso._mining.mine = lambda t: Rationale(roles={q.id: (0, 0, 0) for q in t.sentences()})
    changes = whyso.history(topic).changes
    told = [n for n in numbers(c.thread for c in changes) if n in (208, 254, 956, 988, 1126)]
    assert len(told) >= 3 and told == sorted(told)


def test_a_default_that_nobody_explained_gets_no_sure_answer(ask):
    assert not ask(ZOOKEEPER, "Why does maxClientCnxns default to 60?").sure
