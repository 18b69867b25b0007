"""Which Solution is meant and which are its rivals, on Solutions that are made by hand."""

import pytest
from scripted_reader import add, marks, reading

from whyso.agents.brief import Brief
from whyso.agents.small.digest import digest_of
from whyso.records import Argument, Rationale, Solution

LRU = "Evict cache entries in least recently used order."
RANDOM = "We could evict cache entries at random instead."
HOT = "Random eviction throws out hot entries."
CHEAP = "Random eviction needs no bookkeeping."
VERBOSE = "Rename the logging flag to verbose."
DEBUG = "The logging flag could be called debug instead."
VAGUE = "Debug says less about what is logged."


def mined(thread):
    lru, random, hot, cheap, verbose, debug, vague = ([quote] for quote in thread.sentences())
    about_random = [Argument(stance="con", quotes=hot), Argument(stance="unclear", quotes=cheap)]
    about_debug = [Argument(stance="con", quotes=vague)]
    return Rationale(
        solutions=[
            Solution(id="verbose", quotes=verbose, outcome="adopted"),
            Solution(id="debug", quotes=debug, outcome="open", arguments=about_debug),
            Solution(id="lru", quotes=lru, outcome="adopted"),
            Solution(id="random", quotes=random, outcome="rejected", arguments=about_random),
        ]
    )


def tracker(*reasons, **marked):
    posts = [{"text": text} for text in (LRU, RANDOM, HOT, CHEAP, VERBOSE, DEBUG, VAGUE)]
    whyso = reading(marks("T-1", *reasons, **marked))
    whyso._mining.mine = mined
    return add(whyso, {"key": "T-1", "title": "Cache eviction", "posts": posts})


def asked(*reasons, **marked):
    return tracker(*reasons, **marked).ask("Why is the cache evicted so?", quick=True)


def test_the_solution_that_holds_the_choice_is_meant_and_a_separate_matter_is_no_rival():
    answer = asked(HOT, choice=LRU)
    assert (answer.decision, answer.options) == ("lru", ("random",))


def test_without_a_choice_the_reasons_say_which_solution_is_meant():
    assert asked(HOT, outcome="rejected").decision == "random"


@pytest.mark.parametrize(
    ("reasons", "marked"), [([HOT], {"outcome": "adopted"}), ([HOT, VAGUE], {"sure": 2})]
)
def test_where_that_is_unclear_the_nearest_options_are_given(reasons, marked):
    answer = asked(*reasons, **marked)
    assert answer.decision is None and set(answer.options[:2]) == {"lru", "random"}


def test_the_readers_marks_win_over_the_miners():
    decision, *_ = asked(CHEAP, choice=RANDOM, against=[HOT], outcome="adopted").solutions()
    assert (decision.id, decision.outcome) == ("random", "adopted")
    assert [argument.stance for argument in decision.arguments] == ["con", "pro"]


def test_what_weighed_against_a_rejection_is_briefed_as_for_the_option():
    answer = asked(HOT, choice=RANDOM, against=[CHEAP], outcome="rejected")
    digest = digest_of(Brief(answer.question, answer, 1))
    assert (digest.decision, digest.outcome) == (RANDOM, "rejected")
    assert digest.favours(answer.against[0]) and not digest.favours(answer.reasons[0])
