import os
import sqlite3

import pytest
from helpers import Listener, saved
from projects import CHATTER, NO_DEPENDENCIES, project_with, refusing_dependencies, thread

from whyso.agents.rules.grouping import is_exception
from whyso.agents.rules.spotter import Spotter
from whyso.api import Whyso
from whyso.errors import ModelError
from whyso.progress import Reporter
from whyso.settings import Settings

IDEA = "Add a new runtime dependency on a logging library"


def rules_of(whyso, **narrowing):
    rules = whyso.overview(limit=0, **narrowing).rules
    return [sorted(quote.thread for quote in rule.quotes) for rule in rules]


def execute(whyso, sql):
    with sqlite3.connect(whyso.settings.home / "whyso.sqlite") as connection:
        rows = connection.execute(sql).fetchall()
    connection.close()
    return rows


def test_a_general_refusal_is_told_from_a_remark_on_one_patch():
    rule, *others = Spotter(Settings().cache, Reporter()).chances(
        [
            "We generally don't add settings for things that a theme can do.",
            "We don't need this setting here any more.",
            "Should we generally refuse settings for things that a theme can do?",
            CHATTER,
            "",
        ]
    )
    assert rule > 0.5 and max(others) < 0.2


def test_a_rule_is_its_exact_quotes_from_two_threads(tmp_path):
    [rule] = project_with(tmp_path, refusing_dependencies()).overview(limit=0).rules
    assert {(q.thread, q.text, q.date[:4], q.maintainer) for q in rule.quotes} == {
        ("LAMP-1", NO_DEPENDENCIES[0], "2011", True),
        ("LAMP-2", NO_DEPENDENCIES[1], "2012", True),
    }
    assert not rule.exceptions


FIRST = thread(1, "Use chrono", NO_DEPENDENCIES[0])


@pytest.mark.parametrize(
    "threads",
    [
        [thread(1, "Use chrono", *NO_DEPENDENCIES)],
        [FIRST, thread(2, "Use YAML", ("passerby", NO_DEPENDENCIES[1]))],
        [FIRST, thread(2, "Use YAML", NO_DEPENDENCIES[1], project="OVEN")],
        [FIRST, thread(2, "Use YAML", "We never accept changes that only reformat the code.")],
        [thread(n, "Use a library", f"@user{n} {NO_DEPENDENCIES[0]}") for n in (1, 2, 3)],
        [
            {**FIRST, "key": f"LAMP-{n}", "posts": [{**FIRST["posts"][1], "author": author}]}
            for n, author in enumerate(["ada", "bo"], 1)
        ],
    ],
    ids=["one thread", "an outsider", "two projects", "two matters", "pasted", "a template"],
)
def test_what_makes_no_rule(tmp_path, threads):
    assert rules_of(project_with(tmp_path, threads)) == []


def test_where_no_maintainer_is_on_record_the_regulars_stand_in(tmp_path):
    threads = [thread(n, "Flicker", ("cy", CHATTER)) for n in range(1, 5)]
    threads += [thread(5 + n, "Use YAML", ("cy", NO_DEPENDENCIES[n])) for n in (0, 1)]
    threads.append(thread(7, "Use chrono", ("passerby", NO_DEPENDENCIES[2])))
    [rule] = project_with(tmp_path, threads).overview(limit=0).rules
    assert {(quote.author, quote.maintainer) for quote in rule.quotes} == {("cy", False)}


def test_one_marked_maintainer_does_not_hide_the_rules_of_the_regulars(tmp_path):
    threads = [thread(n, "Use YAML", ("cy", NO_DEPENDENCIES[n % 3])) for n in range(1, 6)]
    threads.append(thread(6, "Reformat", "We never accept changes that only reformat the code."))
    [rule] = project_with(tmp_path, threads).overview(limit=0).rules
    assert {quote.author for quote in rule.quotes} == {"cy"}


def test_only_a_later_exception_on_the_same_matter_is_shown(tmp_path):
    granted = "We'll make an exception and take this one runtime dependency, as it is audited."
    threads = [
        thread(0, "Use zlib", granted),
        *refusing_dependencies(),
        thread(4, "Use libsodium", granted),
        thread(5, "Rename the button", "I'll make an exception for the wording of this label."),
    ]
    [rule] = project_with(tmp_path, threads).overview(limit=0).rules
    assert [quote.thread for quote in rule.exceptions] == ["LAMP-4"]


@pytest.mark.parametrize(
    "sentence",
    [
        "We throw an exception to the caller.",
        "We don't make an exception for small libraries.",
        "This is not an exception to the rule.",
        "Can we make an exception?",
    ],
)
def test_what_grants_no_exception(sentence):
    assert not is_exception(sentence)


def test_rules_follow_sync_and_remove_and_leave_nothing_behind(tmp_path):
    listener, threads = Listener(), refusing_dependencies()
    whyso = project_with(tmp_path, threads, listener)
    assert rules_of(whyso) == [["LAMP-1", "LAMP-2"]]

    threads[1] = thread(2, "Use a YAML package for the settings", ("bo", CHATTER))
    saved(tmp_path / "lamp.json", threads)
    listener.steps.clear()
    whyso.sync("lamp")
    assert ("Looking for rules", 1, 1) in listener.steps and rules_of(whyso) == []

    whyso.add(saved(tmp_path / "more.json", [thread(4, "Use curl", NO_DEPENDENCIES[2])]))
    assert rules_of(whyso) == [["LAMP-1", "LAMP-4"]]
    assert rules_of(whyso, source="more") == []

    whyso.remove("LAMP-4")
    assert rules_of(whyso) == []
    whyso.remove("lamp")
    assert execute(whyso, "SELECT 1 FROM statements UNION ALL SELECT 1 FROM sifted") == []


def test_a_read_only_store_gives_its_rules_or_says_that_it_lacks_them(tmp_path, monkeypatch):
    settings = project_with(tmp_path, refusing_dependencies()).settings
    with monkeypatch.context() as read_only:
        read_only.setattr(os, "access", lambda _, mode: mode != os.W_OK)
        found = Whyso(settings).overview(limit=0)
        assert found.rules and not found.warnings
        execute(Whyso(settings), "DELETE FROM sifted")
        assert [w.code for w in Whyso(settings).overview(limit=0).warnings] == ["rules_incomplete"]
    execute(Whyso(settings), "DELETE FROM statements")
    assert rules_of(Whyso(settings)) == [["LAMP-1", "LAMP-2"]]


def test_a_question_does_not_wait_for_many_threads_but_an_overview_does(tmp_path, monkeypatch):
    whyso = project_with(tmp_path, refusing_dependencies())
    for table in ("sifted", "statements"):
        execute(whyso, f"DELETE FROM {table}")
    monkeypatch.setattr("whyso.agents.rules.rulebook._THREADS_A_COMMIT", 2)
    assert [warning.code for warning in whyso.tried(IDEA).warnings] == ["rules_incomplete"]
    assert rules_of(whyso) and not whyso.tried(IDEA).warnings


def test_a_failure_to_look_is_not_the_absence_of_rules(tmp_path, monkeypatch):
    def fail(*_):
        raise ModelError("the disk is full")

    monkeypatch.setattr(Spotter, "chances", fail)
    [warning] = project_with(tmp_path, refusing_dependencies()).tried(IDEA).warnings
    assert warning.code == "rules_incomplete" and "the disk is full" in warning.text


def test_tried_and_ask_raise_only_the_rules_that_bear_on_the_idea(tmp_path):
    whyso = project_with(tmp_path, refusing_dependencies())
    [rule] = whyso.tried(IDEA).rules
    assert rule.quotes[0].text in NO_DEPENDENCIES
    assert not whyso.tried("Draw the toolbar in dark colours").rules
    assert not whyso.tried(IDEA, before="2012").rules
    asked = whyso.ask("Has anyone tried adding a new runtime dependency for logging?")
    assert asked.precedents.rules == (rule,)
