"""Decision records: their status, their headings, their keys, and the template beside them."""

import exports
import pytest
from helpers import saved

from whyso.miner.stated_options import with_stated_options
from whyso.records import Rationale
from whyso.retrieval import lineage
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.posts import make_post, make_thread
from whyso.retrieval.store import Store
from whyso.retrieval.store.threads import write_thread

CHOICE = "We will queue the jobs, because bursts are short."
BODY = f"## Context\n\nJobs come in bursts.\n\n## Decision\n\n{CHOICE}\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="0003-queue.md"):
        [found] = read_path(saved(tmp_path / name, text))
        return found

    return read


def test_a_record_is_a_thread(read):
    head = "# 3. Use a queue\n\nDate: 2019-10-02\n\n* Deciders: ops\n\n## Status\n\nAccepted\n\n"
    thread = read(f"{head}Superceded by [4. Only log](0004-log.md)\n\n{BODY}".replace("\n", "\r\n"))
    assert (thread.key, thread.title, thread.state) == ("0003-queue", "Use a queue", "superseded")
    assert (thread.continued_in, thread.closed[:10]) == ("0004-log", "2019-10-02")
    assert thread.posts[0].author == "ops"


@pytest.mark.parametrize(
    ("head", "ending"),
    [
        ("**Status:** Rejected", "dropped"),
        ("- __Status__: ❌ _rejected_", "dropped"),
        ("> <b>Status:</b> <span class='red'>Declined</span>", "dropped"),
        ("## Status\n\n`rejected`", "dropped"),
        ("### 1. Status:\n\n- [ ] Accepted\n- [x] Rejected", "dropped"),
        ("## Status: Rejected", "dropped"),
        ("## Status\n\n~~Accepted~~ Withdrawn", "dropped"),
        ("## Status\n\n<!-- Accepted or not -->\nThis proposal was rejected.", "dropped"),
        ("## Status\n\n2020-01-02: proposed\n\n2020-02-03: rejected", "dropped"),
        ("| Status | Date |\n|---|---|\n| Rejected | 2023-06-05 |", "dropped"),
        ("| Status | Reviewer |\n|---|---|\n| Rejected | ops |", "dropped"),
        ("| Status | Rejected |\n|---|---|\n| Date | 2023-06-05 |", "dropped"),
        ("| Field | Value |\n|---|---|\n| **Status** | Rejected |", "dropped"),
        ("![Status](https://badges.example/badge/status-rejected-red)", "dropped"),
        ("**REJECTED**", "dropped"),
        ("Status: Rejected. Proposed by ops, and accepted by nobody", "dropped"),
        ("Status: Accepted, then deprecated in 2021", "closed"),
        ("Status: Not accepted", "open"),
        ("Status: Abgelehnt", "open"),
        ("Status: 🚫", "open"),
        ("## Status", "open"),
        ("Its status is unclear.", "open"),
        ("Status: Approved", "done"),
        ("Status: Accepted (rejected options are below)", "done"),
        (
            "Status: Accepted. Only its remark on zones was superseded by [a note](0022-a.md).",
            "done",
        ),
        ("Status: Accepted, superseded in part by [a note](0022-a.md)", "done"),
        ("## Status\n\nAccepted\n\nSupersedes [a note](0001-a.md)", "done"),
        ("```\nstatus: rejected\n```", "done"),
        ("", "done"),
    ],
)
def test_a_status_is_read_in_any_markup_and_never_guessed_to_be_accepted(read, head, ending):
    thread = read(f"# Use a queue\n\n{head}\n\n{BODY}")
    assert (thread.ending, thread.continued_in) == (ending, None)


@pytest.mark.parametrize(
    "form",
    [
        "Queue\n=====\n\nStatus\n------\n\nRejected\n\nDecision\n--------\n\n{}",
        "# Queue\n\n## 1. Status\n\nRejected\n\n## 2.1 The Decision\n\n{}",
        "# Queue\n\n# Status\n\nRejected\n\n# 💡 Decision\n\n{}\n---",
        "## Queue\n\n#### **Status**\n\nRejected\n\n#### II. Decision outcome ####\n\n{}",
        "# Queue\n\n**Status**\nRejected\n\n**Decision:**\n{}",
        "---\ntitle: Queue\nStatus: '**Rejected**'\n---\n## Context\n\n## Decision\n\n{}",
    ],
)
def test_headings_of_any_form_give_the_decision_and_are_no_sentences(read, form):
    thread = read(form.format(CHOICE))
    [solution] = with_stated_options(thread, Rationale()).solutions
    assert (thread.title, solution.outcome, solution.quotes[0].text) == (
        "Queue",
        "rejected",
        CHOICE,
    )
    assert {quote.text for quote in thread.sentences()} == {CHOICE}
    assert "Decision" in thread.posts[0].text


@pytest.mark.parametrize(
    ("head", "sentences"),
    [
        ("Date: 2024-01-02\nStatus: accepted", []),
        ("* **Status:** Accepted\n* **Deciders:** Ann, Bob", []),
        ("| Status | Date |\n|---|---|\n| Rejected | 2023-06-05 |", []),
        ("## Status\n\nSuperseded by [Only log](0004-log.md)", []),
        ("## Status\n\nRejected, because it is slow.", ["Rejected, because it is slow."]),
    ],
)
def test_a_status_or_a_date_is_no_sentence_unless_it_gives_a_reason(read, head, sentences):
    thread = read(f"# Use a queue\n\n{head}\n\n{BODY}")
    assert [quote.text for quote in thread.sentences()[:-2]] == sentences
    assert "Status" in thread.posts[0].text


def test_options_may_be_headings_and_one_may_be_the_title(read):
    options = "## Considered Options\n### Redis\n### Use Postgres\n"
    thread = read(f"# Use Postgres\n{options}## Decision\nUse Postgres\n")
    solutions = with_stated_options(thread, Rationale()).solutions
    found = [(solution.quotes[0].text, solution.outcome) for solution in solutions]
    assert found == [("Redis", "rejected"), ("Use Postgres", "adopted")]


@pytest.mark.parametrize(
    ("name", "title", "context", "decision", "blank"),
    [
        ("adr-template", "{Name of it}", "{What is wrong.}", "We pick {the winner}.", True),
        ("0000-start", "ADR-NNN: [short title]", "[The forces]", "We will [do what].", True),
        ("copy-me", "<Title>", "Jobs.", "<what we chose>", True),
        ("template", "NUMBER. TITLE", "The issue at hand.", "The change that we agreed.", True),
        ("new", "Title", "What is the issue?", "What are we doing about it?", True),
        ("TEMPLATE", "A new record", "<!-- why -->", "<!-- what -->", True),
        ("0000-x", "Pick one", "_Say why._", "Describe the choice.", True),
        ("0007-adr-template", "ADR template", "Records differ.", "We all use MADR's.", False),
        ("0008-mail-templates", "Write {{name}}", "Mails differ.", "We use {{name}}.", False),
        ("0009-queue", "[ADR-9] Queue", "Which queue do we use?", "TBD", False),
    ],
)
def test_only_a_blank_template_is_left_out(read, name, title, context, decision, blank):
    found = read(f"# {title}\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}", f"{name}.md")
    assert (found.code == "template_left_out") if blank else (found.key == name)


def test_two_files_are_two_records_and_one_file_is_one(importer, store, tmp_path):
    for name in ("billing/0001-queue.md", "metrics/0001-queue.md", "metrics/0002-log.md"):
        saved(tmp_path / "adr" / name, f"# Use a queue\n\n{BODY}")
    assert importer.add(tmp_path / "adr").added == 3
    keys = ["billing/0001-queue", "metrics/0001-queue", "0002-log"]
    assert [store.heading(store.find_one(key)).key for key in keys] == keys
    assert importer.add(tmp_path / "adr" / "metrics" / "0002-log.md").added == 0
    assert importer.add(saved(tmp_path / "0002-log.md", f"# Use a queue\n\n{BODY}")).added == 1


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("link", ["[gRPC](../platform/0032-grpc.md#decision)", "0032-grpc.md"])
def test_a_successor_is_found_in_another_folder(importer, store, tmp_path, link, together):
    old = saved(
        tmp_path / "adr/orders/0031-rest.md", f"# REST\nStatus: superseded by {link}\n{BODY}"
    )
    new = saved(tmp_path / "adr/platform/0032-grpc.md", f"# gRPC\n{BODY}")
    for path in [tmp_path / "adr"] if together else [old, new]:
        importer.add(path)
    assert lineage.linked(store, store.find_one(old.stem), "continued_in") == store.find(new.stem)


def test_a_successor_named_by_its_number_is_looked_for_nearby_first(tmp_path):
    saved(tmp_path / "a/0001-rest.md", f"---\nstatus: superseded by ADR-0002\n---\n# REST\n{BODY}")
    for folder in "ab":
        saved(tmp_path / folder / "0002-grpc.md", f"# gRPC\n{BODY}")
    assert next(read_path(tmp_path)).continued_in == "a/0002-grpc"


@pytest.mark.parametrize(
    ("head", "misread", "right"),
    [
        ("**Status:** Rejected", "", ("rejected", "dropped", None)),
        (
            "Status: Accepted. A detail was superseded by 7.",
            "superseded",
            ("accepted", "done", None),
        ),
        ("Status: Superseded by [it](../b/7-a.md)", "superseded", ("superseded", "done", "7-a")),
        ("", "accepted", ("accepted", "done", None)),
    ],
)
def test_a_record_in_an_older_store_is_read_again(store, tmp_path, head, misread, right):
    body = f"# Queue\n\n{head}\n\n{BODY}"
    post = make_post(id="description", author="", date=None, url=None, body=body, markup="markdown")
    fields = {"key": "3-queue", "kind": "record", "state": misread, "ending": "done"}
    write_thread(store.db, None, make_thread(title="Queue", posts=[post], **fields), None)
    store.db.rows("UPDATE threads SET conversion = 1")
    reopened = Store(tmp_path / "home")
    thread = reopened.thread(reopened.find_one("3-queue"))
    assert (thread.state, thread.ending, thread.continued_in) == right
    assert "Context" not in [quote.text for quote in thread.sentences()]


def test_the_index_of_a_log_that_whyso_wrote_is_passed_over_in_silence():
    index = "# Decisions\n\n| Record |\n|---|\n\n<!-- Written by whyso: index 91999dacf1a5 -->\n"
    assert exports.read(index, name="README.md") == []
