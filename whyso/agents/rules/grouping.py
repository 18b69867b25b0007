"""Puts together the sentences of one project that state the same rule."""

import re
from collections.abc import Callable, Sequence
from math import exp, log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from whyso.agents.rules.likeness import Likeness
from whyso.models.encoders import Vectors
from whyso.models.linear import Features, weigh
from whyso.records import Quote, Rule
from whyso.text.words import without_urls, words

_NEIGHBOURS = 12  # of each sentence, which are compared with it
_LEAST_COSINE = 0.4
# The weights of the evidence for a rule, and the thresholds, were chosen on the dev split.
_EVIDENCE = {"same": 0.6, "chances": 0.8, "further_threads": 1.3, "one_author": 0.6, "length": 0.9}
_ENOUGH_FOR_A_RULE = 0.0
_LONG = 100  # characters; a shorter sentence is more often like another by accident
_ENOUGH_TO_BEGIN = 0.4  # this and the next two are chances that sentences state the same rule
_ENOUGH_TO_JOIN = 0.4
_SAME_RULE = 0.3  # a sentence that is so like one of a rule begins no other
_NEAR_FOR_AN_EXCEPTION = 0.55
_MOST_QUOTES = 4
_ENOUGH_TO_QUOTE = 0.6  # that a further quote says what each of the first two does
_LEAST_CHANCE, _LEADING_CHANCE = 0.11, 0.3  # that a quote states any rule; that the first does

# Real exceptions are too rare to learn from, so only one that calls itself so is shown.
_EXCEPTION = re.compile(
    r"\b(?:(?:I|we)(?:['’]ll| will| can|['’]m|['’]re| am| are)?|let['’]s"
    r"|(?<!not )(?:happy|fine) to) (?:make|making|made) an exception\b"
    r"|(?<!not )(?<!n['’]t )\b(?:an|the|one) exception to (?:this|that|the|our) (?:rule|policy)\b",
    re.IGNORECASE,
)
_FILLED_IN = re.compile(r"@[\w-]+|\d+")


class Statement(NamedTuple):
    thread: int
    quote: Quote
    opens: bool  # it is in the post that opens its thread
    chance: float
    vector: Vectors
    passage: int | None = None  # the one that holds it

    @property
    def voice(self) -> tuple[str, ...]:
        """What one person pastes again and again is said once, and so is a template's text."""
        said = words(_FILLED_IN.sub("", without_urls(self.quote.text)))
        return "" if self.opens else self.quote.author, *said


class Found(NamedTuple):
    rule: Rule
    strength: float
    statements: Sequence[Statement]  # all that state it, quoted or not
    terms: Features  # the stems that its first two share, each with its rarity
    usual: Vectors  # what all the project's statements have in common


def is_exception(sentence: str) -> bool:
    return "exception" in sentence and "?" not in sentence and bool(_EXCEPTION.search(sentence))


class Grouping:
    """Compares the statements once. Rules can then be drawn cheaply from any part of them."""

    def __init__(self, statements: Sequence[Statement], weights: Features) -> None:
        self._statements, self._voices = statements, [each.voice for each in statements]
        self._exceptions = [each for each in statements if is_exception(each.quote.text)]
        vectors = np.array([each.vector for each in statements])
        self._likeness = likeness = Likeness([each.quote.text for each in statements], vectors)
        # For each statement, the chance that each of its neighbours states the same rule.
        self._same: list[dict[int, float]] = [{} for _ in statements]
        firsts = list({voice: at for at, voice in reversed(list(enumerate(self._voices)))}.values())
        for one, cosines in enumerate(vectors @ vectors[firsts].T):
            for place in np.argsort(-cosines)[:_NEIGHBOURS]:
                other = firsts[place]
                if (
                    cosines[place] >= _LEAST_COSINE
                    and other != one
                    and other not in self._same[one]
                ):
                    same = 1 / (1 + exp(-weigh(weights, likeness.features(one, other))))
                    self._same[one][other] = self._same[other][one] = same
        self._pairs = [
            (one, other)
            for one, near in enumerate(self._same)
            for other, same in near.items()
            if one < other and same >= _ENOUGH_TO_BEGIN and self._are_apart(one, other)
            if min(statements[one].chance, statements[other].chance) >= _LEAST_CHANCE
            if max(statements[one].chance, statements[other].chance) >= _LEADING_CHANCE
        ]

    def rules(self, covers: Callable[[int], bool]) -> list[Found]:
        """Those of the threads that it `covers`. The two surest sentences begin each rule."""
        free = {at for at, each in enumerate(self._statements) if covers(each.thread)}
        seeds = sorted(
            (
                (self._strength(one, other, free), one, other)
                for one, other in self._pairs
                if one in free and other in free
            ),
            reverse=True,
        )
        found = []
        for strength, *pair in seeds:
            if strength >= _ENOUGH_FOR_A_RULE and free.issuperset(pair):
                pair.sort(key=lambda at: -self._statements[at].chance)
                members = [*pair, *self._joining(*pair, among=free)]
                rule, terms = self._rule(members, covers), self._likeness.shared(*pair)
                found.append(Found(rule, strength, self._at(members), terms, self._likeness.usual))
                near = (self._same[at].items() for at in members)
                free -= {*members, *(at for own in near for at, same in own if same >= _SAME_RULE)}
        return found

    def _strength(self, one: int, other: int, among: set[int]) -> float:
        """The evidence that two sentences state a rule. A real one is said elsewhere too."""
        pair, same = self._at([one, other]), self._same[one][other]
        echoes = {
            self._statements[at].thread: likeness
            for at, likeness in reversed(self._echoes(one, other, among).items())
        }
        further = sum(echoes[thread] for thread in echoes.keys() - {each.thread for each in pair})
        evidence = {
            "same": log(same / (1 - same)),
            "chances": sum(log(each.chance) for each in pair),
            "further_threads": log1p(further),
            "one_author": pair[0].quote.author == pair[1].quote.author,
            "length": log(min(*(len(each.quote.text) for each in pair), _LONG) / _LONG),
        }
        return weigh(_EVIDENCE, evidence)

    def _echoes(self, one: int, other: int, among: set[int]) -> dict[int, float]:
        """The other statements that are like both, each with how much, the most alike first."""
        first, second = self._same[one], self._same[other]
        both = {at: sqrt(first[at] * second[at]) for at in first if at in second and at in among}
        return dict(sorted(both.items(), key=lambda each: -each[1]))

    def _joining(self, one: int, other: int, *, among: set[int]) -> list[int]:
        echoes = self._echoes(one, other, among)
        return [at for at in echoes if echoes[at] >= _ENOUGH_TO_JOIN]

    def _are_apart(self, one: int, other: int) -> bool:
        in_two_threads = self._statements[one].thread != self._statements[other].thread
        return in_two_threads and self._voices[one] != self._voices[other]

    def _rule(self, members: Sequence[int], covers: Callable[[int], bool]) -> Rule:
        """The clearest quote comes first. Newer ones show that it still holds."""
        pair = members[:2]
        further = [
            at
            for at in members[2:]
            if self._statements[at].chance >= _LEAST_CHANCE
            and min(self._same[at][own] for own in pair) >= _ENOUGH_TO_QUOTE
        ]
        further.sort(key=lambda at: self._statements[at].quote.date or "", reverse=True)
        shown: list[int] = []
        for at in (*pair, *further):
            if len(shown) < _MOST_QUOTES and all(self._are_apart(at, other) for other in shown):
                shown.append(at)
        first, *others = (each.quote for each in self._at(shown))
        quotes = (first, *sorted(others, key=lambda quote: quote.date or ""))
        laid_down = min(quote.date or "~" for quote in quotes)
        exceptions = (
            each.quote
            for each in self._exceptions
            if covers(each.thread)
            and each.quote not in quotes
            and (each.quote.date or "") > laid_down
            and all(each.vector @ own.vector >= _NEAR_FOR_AN_EXCEPTION for own in self._at(pair))
        )
        return Rule(quotes=quotes, exceptions=tuple(exceptions))

    def _at(self, places: Sequence[int]) -> list[Statement]:
        return [self._statements[at] for at in places]
