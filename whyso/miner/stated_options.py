"""A decision record's options, read from its headings. It says outright what the miner guesses."""

import re
from bisect import bisect_left
from collections import defaultdict

from whyso.records import Argument, Outcome, Quote, Rationale, Solution, Stance, Thread
from whyso.text.record import (
    CONSEQUENCES,
    DECISION,
    OPTIONS,
    PROS_AND_CONS,
    placed_blocks,
    section_name,
)
from whyso.text.words import words

_STANCES: dict[str, Stance] = {"good": "pro", "bad": "con", "neutral": "unclear"}
# The headings under which records sort their consequences.
_HEADED: dict[str, Stance] = {
    **dict.fromkeys(("positive", "positive consequences", "pros", "good"), "pro"),
    **dict.fromkeys(("negative", "negative consequences", "cons", "bad"), "con"),
}
_OUTCOMES: dict[str, Outcome] = {"done": "adopted", "dropped": "rejected"}

Lines = list[list[Quote]]


def with_stated_options(thread: Thread, mined: Rationale) -> Rationale:
    """The mined rationale, its solutions replaced by those that the record's form states."""
    sections = _sections(thread)

    decision = [quote for line in sections[DECISION, ""] for quote in line]
    if not decision:
        return mined
    outcome = _OUTCOMES.get(thread.ending, "open")
    options = [line for line in sections[OPTIONS, ""] if not line[-1].text.endswith(":")]
    named = [
        line for line in options if f" {_plain(line[0].text)} " in f" {_plain(decision[0].text)} "
    ]
    chosen = max(named, key=lambda line: len(line[0].text), default=None)
    consequences = [
        _argument(line, _HEADED.get(sub or top, "unclear"))
        for (top, sub), lines in sections.items()
        if CONSEQUENCES in f"{top} {sub}".split()
        for line in lines
    ]
    reasons = [Argument(stance="pro", quotes=(q,)) for q in decision if "because" in words(q.text)]
    solutions = [] if chosen else [_solution(decision, outcome, [*reasons, *consequences])]
    for line in options:
        weighed = sections.get((PROS_AND_CONS, section_name(line[0].text)), [])
        arguments = [_argument(each) for each in weighed if words(each[0].text)[0] in _STANCES]
        if line is chosen:
            arguments = [*reasons, *arguments, *consequences]
            solutions.append(_solution(line, outcome, arguments, decision[0]))
        elif chosen and outcome == "adopted":
            solutions.append(_solution(line, "rejected", arguments, decision[0]))
        else:
            solutions.append(_solution(line, "open", arguments))
    roles = dict(mined.roles)
    roles |= {quote.id: (0.0, 1.0, 0.0) for solution in solutions for quote in solution.argued()}
    return mined.model_copy(update={"solutions": tuple(solutions), "roles": roles})


def _sections(thread: Thread) -> dict[tuple[str, str], Lines]:
    """The sentences of each line, by the names of its section and subsection."""
    post, quotes = thread.posts[0], thread.sentences()
    starts = [quote.start for quote in quotes]
    sections: dict[tuple[str, str], Lines] = defaultdict(list)
    end = 0
    for block, section, subsection, is_heading in placed_blocks(post.raw):
        if (start := post.text.find(block.text, end)) < 0:
            continue
        end = start + len(block.text)
        line = quotes[bisect_left(starts, start) : bisect_left(starts, end)]
        if line and not is_heading:
            sections[section, subsection].append(line)
    return sections


def _solution(
    quotes: list[Quote], outcome: Outcome, arguments: list[Argument], *shown: Quote
) -> Solution:
    return Solution(
        id="s" + quotes[0].id[1:],
        quotes=tuple(quotes),
        outcome=outcome,
        outcome_quotes=shown if outcome != "open" else (),
        arguments=tuple(arguments),
    )


def _argument(line: list[Quote], by_heading: Stance = "unclear") -> Argument:
    marked = re.match(r"(\w+), because", line[0].text)
    return Argument(
        stance=_STANCES.get(marked[1].lower(), "unclear") if marked else by_heading,
        quotes=tuple(line),
    )


def _plain(text: str) -> str:
    return " ".join(words(text))
