"""The decision and its views, with stand-ins for the miner, the reader and the fitted weights."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import saved

from whyso.agents.endings import possible_outcome, recorded_outcome, went_on_elsewhere
from whyso.api import Whyso
from whyso.miner.stated_options import with_stated_options
from whyso.reader.marks import Marks
from whyso.records import Argument, Link, Rationale, Reversal, Solution, Thread
from whyso.ui.cli.decision_log import write_log
from whyso.ui.render.html.threads import decision_html, history_html
from whyso.ui.render.markdown.adr import decision_record
from whyso.ui.render.markdown.context import decision_context, history_context
from whyso.views.main_decision.card import Card
from whyso.views.main_decision.cues import Cues

PROBLEM = "The cache grows without bound."
RANDOM = "We could evict entries at random."
HOT = "Chance throws out hot entries too."
LRU = "Drop whatever was least recently used."
WHY = "That keeps the working set in memory."
HOT_PATH = "It would put a lock on the hot path."
NIT = "Rename this variable to size."
CARD = Card(
    choice={"choice": 1},
    pro={"reason": 1},
    con={"against": 1},
    rival={"bias": -2, "objections": 5},
    titled={"bias": -5},
    outcomes={"adopted": {"done": 5}},
)


def mine(thread):
    said = {quote.text: [quote] for quote in thread.sentences()}
    if LRU not in said:
        return Rationale()
    objection = Argument(stance="con", quotes=said[HOT])
    return Rationale(
        solutions=[
            Solution(id="random", quotes=said[RANDOM], outcome="rejected", arguments=[objection]),
            Solution(id="lru", quotes=said[LRU], outcome="open"),
            Solution(id="nit", quotes=said[NIT], outcome="adopted"),
        ],
        roles={said[PROBLEM][0].id: (0, 0, 1)},
    )


class Reader:
    def __init__(self):
        self.questions = []

    def mark(self, question, windows):
        self.questions.append(question)

        def marked(window, sentence):
            return np.where([text == sentence for text in window.texts], 8.0, -8.0)

        return [
            Marks(*(marked(w, each) for each in (WHY, LRU, HOT_PATH, "")), 0.0, 0.0, np.zeros(3))
            for w in windows
        ]


@pytest.fixture
def tracker(monkeypatch, no_embedding, tmp_path):
    """Gives a Whyso that holds the thread T-1, changed by the given fields, and any others."""
    embedder = SimpleNamespace(embed=lambda texts: np.zeros((len(texts), 2)))
    extractor = SimpleNamespace(reader=Reader(), search=SimpleNamespace(embedder=embedder))
    monkeypatch.setattr(Whyso, "_extractor", extractor)
    monkeypatch.setattr(Whyso, "_search", extractor.search)
    monkeypatch.setattr("whyso.agents.mining.Mining.mine", staticmethod(mine))
    monkeypatch.setattr("whyso.views.main_decision.decider.shipped_card", lambda: CARD)
    monkeypatch.setattr("whyso.views.main_decision.decider.shipped_cues", Cues)
    monkeypatch.setattr("whyso.agents.reversals.reversals_of", lambda *_: [])

    def opened(*others, **fields):
        posts = [{"text": t} for t in (f"{PROBLEM} {RANDOM}", HOT, f"{LRU} {WHY}", NIT)]
        first = {"key": "T-1", "title": "Bound the cache", "state": "Fixed", "posts": posts}
        first |= {"closed": "2024-02-01", **fields}
        whyso = Whyso()
        whyso.add(saved(tmp_path / "tracker.json", [first | each for each in ({}, *others)]))
        return whyso

    return opened


@pytest.mark.parametrize(
    ("fields", "recorded", "possible", "elsewhere"),
    [
        ({"kind": "pull", "ending": "done"}, "adopted", "adopted rejected", False),
        ({"kind": "pull", "ending": "dropped", "state": "closed"}, "open", "rejected", False),
        ({"kind": "pull", "ending": "dropped", "continued_in": "#2"}, "open", "", True),
        ({"ending": "dropped", "state": "Won't Fix"}, "rejected", "rejected", False),
        ({"ending": "dropped", "state": "Cannot Reproduce"}, "open", "adopted rejected", False),
        ({"ending": "dropped", "state": "Duplicate"}, "open", "adopted rejected", True),
        (
            {"ending": "dropped", "state": "closed", "links": [Link(kind="duplicates", key="#2")]},
            "open",
            "adopted rejected",
            True,
        ),
    ],
)
def test_an_ending_settles_or_rules_out_what_became_of_the_openers_request(
    fields, recorded, possible, elsewhere
):
    thread = Thread(key="#1", title="A cache", **fields)
    request = SimpleNamespace(post=thread.opening_id)
    kept = [
        each for each in ("adopted", "rejected") if possible_outcome(thread, request, each) == each
    ]
    assert (recorded_outcome(thread), kept) == (recorded, possible.split())
    assert went_on_elsewhere(thread) == elsewhere


def test_show_tells_the_decision_and_only_its_real_alternatives(tracker, cli):
    thread = tracker().show("T-1")
    shown = cli("show", "T-1").out
    for view in (shown, decision_context(thread), decision_html(thread)):
        places = [view.index(sentence) for sentence in (PROBLEM, LRU, WHY, RANDOM, HOT)]
        assert places == sorted(places) and "Chosen" in view and NIT not in view
    assert NIT in cli("show", "T-1", "--all").out
    [tree] = cli("show", "T-1", "--json").objects()
    assert [each["outcome"] for each in tree["solutions"]] == ["rejected", "adopted", "adopted"]
    assert (tree["decision"]["choice"]["text"], tree["decision"]["outcome"]) == (LRU, "adopted")


@pytest.mark.parametrize(
    ("state", "status", "outcome"),
    [
        ("Fixed", "accepted", f'Chosen option: "{LRU}"'),
        ("Won't Fix", "rejected", 'Rejected option: "Bound the cache"'),
        ("Duplicate", "closed", "Nothing was decided here"),
        ("closed", "closed", f'Proposed option: "{LRU}"'),
    ],
)
def test_a_records_status_follows_the_tracker(tracker, state, status, outcome):
    record = decision_record(tracker(state=state).adr("T-1"))
    assert f'status: "{status}"' in record and f"## Decision Outcome\n\n{outcome}" in record


def test_a_record_sorts_the_options_and_can_be_about_another(tracker):
    found = tracker().adr("T-1")
    assert [s.id for s in (found.solution, *found.rivals, *found.separate)] == [
        "lru",
        "random",
        "nit",
    ]
    assert f'Rejected option: "{RANDOM}"' in decision_record(tracker().adr("T-1", "random"))


@pytest.mark.parametrize(("said_on", "chosen"), [("2024-02-01", RANDOM), ("2024-03-01", LRU)])
def test_the_words_that_close_a_fixed_issue_say_which_option_went_in(
    tracker, monkeypatch, said_on, chosen
):
    closing = "Committed, with eviction at random."

    def mine_each(thread):
        stating = [quote for quote in thread.sentences() if quote.text in (LRU, RANDOM, closing)]
        return Rationale(solutions=[Solution(id=q.id, quotes=[q], outcome="open") for q in stating])

    monkeypatch.setattr("whyso.agents.mining.Mining.mine", staticmethod(mine_each))
    Whyso._search.embedder.embed = lambda texts: np.array([["random" in t] for t in texts], float)
    posts = [{"text": LRU}, {"text": RANDOM}, {"text": closing, "date": said_on}]
    assert tracker(posts=posts).show("T-1").decision.choice.text == chosen


@pytest.mark.parametrize(
    ("fate", "outcome", "reason"),
    [("refused", "rejected", HOT_PATH), ("done", "adopted", WHY), ("stalled", "open", WHY)],
)
def test_a_closed_pull_requests_fate_gives_its_outcome_and_the_side_of_its_reason(
    tracker, monkeypatch, fate, outcome, reason
):
    monkeypatch.setattr(
        "whyso.views.main_decision.decider.with_standing",
        lambda _, __, thread: thread.model_copy(update={"kind": "pull", "fate": fate}),
    )
    posts = [{"text": WHY}, {"text": HOT_PATH}]
    whyso = tracker(state="closed", posts=posts)
    decision = whyso.show("T-1").decision
    assert (decision.titled, decision.outcome, decision.reasons[0].text) == (True, outcome, reason)


def test_a_reason_that_is_unsure_is_left_out(tracker, monkeypatch, cli):
    unsure = CARD.model_copy(update={"pro": {"bias": -1, "reason": 0.1}})
    monkeypatch.setattr("whyso.views.main_decision.decider.shipped_card", lambda: unsure)
    record, shown = decision_record(tracker().adr("T-1")), cli("show", "T-1").out
    assert LRU in shown and "Because" not in shown and WHY not in record


def test_a_record_with_no_sure_option_offers_the_most_argued(tracker, monkeypatch):
    unsure = CARD.model_copy(update={"choice": {"bias": -5}})
    monkeypatch.setattr("whyso.views.main_decision.decider.shipped_card", lambda: unsure)
    record = decision_record(tracker().adr("T-1"))
    assert "cannot tell" in record and "argued most about" in record and RANDOM in record


def test_the_end_of_a_long_thread_is_read(tracker):
    chatter = [{"text": f"This is remark {n}, {'which goes on ' * 40}and ends."} for n in range(20)]
    thread = tracker(
        posts=[*chatter, {"text": f"{LRU} {WHY}"}, {"text": f"{RANDOM} {HOT} {NIT} {PROBLEM}"}]
    ).show("T-1")
    assert thread.decision.choice.text == LRU


def test_a_thread_without_options_says_so(tracker, cli):
    tracker(posts=[{"text": "Thanks for the release."}])
    assert "found no design decision" in cli("show", "T-1").out
    assert "no decision" in cli("adr", "T-1").err


def test_a_decision_is_kept_until_the_thread_or_the_reader_changes(tracker, monkeypatch):
    questions = Whyso._extractor.reader.questions
    assert tracker().show("T-1") == tracker().show("T-1") and len(questions) == 1
    assert tracker(state="Won't Fix").show("T-1").decision.outcome == "rejected"
    monkeypatch.setattr("whyso.views.main_decision.decider.decider_version", lambda: "newer")
    tracker(state="Won't Fix").show("T-1")
    assert len(questions) == 3 and "Bound the cache" in questions[0]


def test_every_view_leads_with_what_undid_the_decision(tracker, monkeypatch, cli):
    newer = Reversal(thread=Thread(key="T-9", title="Evict by age"), quote=None, kind="replaced")
    monkeypatch.setattr("whyso.agents.reversals.reversals_of", lambda *_: [newer])
    whyso = tracker()
    hit = SimpleNamespace(thread=1, features={"coverage": 1, "cosine": 1}, passages={})
    search = SimpleNamespace(store=whyso._store, shortlist=lambda *_, **__: [hit])
    search.narrowed, search.covers = lambda *_, **__: search, bool
    search.searched = whyso._store.coverage
    monkeypatch.setattr("whyso.views.history._scores", lambda *_: {1: 1.0})
    monkeypatch.setattr("whyso.views.history._commits_on", lambda *_: [])
    monkeypatch.setattr("whyso.views.history.gaps", lambda _: ())
    record = decision_record(whyso.adr("T-1"))
    monkeypatch.setattr(Whyso, "_search", search)
    history = whyso.history("T-1")
    views = [cli("show", "T-1").out, decision_context(whyso.show("T-1")), record]
    for view in (*views, history_context(history), history_html(history)):
        assert view.index("replaced by") < view.index("Evict by age") < view.index(LRU)
    assert 'status: "superseded by T-9"' in record


def test_a_revert_also_undoes_the_other_options_that_went_in(tracker, monkeypatch):
    revert = Reversal(thread=Thread(key="T-9", title="Revert it"), quote=None, kind="reverted")
    monkeypatch.setattr("whyso.agents.reversals.reversals_of", lambda *_: [revert])
    assert 'status: "reverted by T-9"' in decision_record(tracker().adr("T-1", "nit"))
    assert 'status: "rejected"' in decision_record(tracker().adr("T-1", "random"))


def test_a_log_is_numbered_by_date_and_reads_back(tracker, cli, tmp_path):
    older = {"key": "T-2", "title": "Bound | the queue", "closed": "2023-01-01"}
    whyso, folder = tracker(older, {"key": "T-3", "state": "Duplicate"}), tmp_path / "log"
    assert "Wrote 2 records" in cli("adr", "--all", folder).out
    names = ["0001-bound-the-queue.md", "0002-bound-the-cache.md", "README.md"]
    assert sorted(path.name for path in folder.iterdir()) == names
    assert all(f"({name})" in (folder / "README.md").read_text() for name in names[:2])
    assert whyso.add(folder).added == 2
    record = whyso._store.thread(whyso._store.find_one("0002-bound-the-cache"))
    stated = with_stated_options(record, Rationale()).solutions
    assert [(s.quotes[0].text, s.outcome, len(s.arguments)) for s in stated] == [
        (f'"{LRU}"', "adopted", 2),
        (f'"{RANDOM}"', "rejected", 1),
    ]
    assert len(whyso.decision_log()) == 2


def test_a_log_keeps_its_numbers_and_never_overwrites_what_a_person_wrote(tracker, tmp_path):
    folder = tmp_path / "log"
    theirs = [saved(folder / name, "Mine.") for name in ("README.md", "0007-bound-the-cache.md")]
    [first] = write_log(folder, tracker().decision_log()).written
    decisions = tracker({"key": "T-2", "title": "Older", "closed": "2020-01-01"}).decision_log()
    again = write_log(folder, decisions)
    assert [path.name for path in again.written] == ["0009-older.md", "0008-bound-the-cache.md"]
    theirs.append(saved(first, first.read_text().replace("accepted", "Mine.")))
    last = write_log(folder, decisions[1:])
    assert (last.written, last.edited, last.index.name) == ([], [first], "whyso-index.md")
    assert all("Mine." in path.read_text() for path in theirs)
    assert "0009-older.md" in last.index.read_text()


@pytest.mark.parametrize("arguments", [[], ["T-1", "--all", "log"], ["--all", __file__]])
def test_adr_takes_a_key_or_a_folder(cli, arguments):
    ran = cli("adr", *arguments)
    assert ran.code == 2 and "--all" in ran.err
