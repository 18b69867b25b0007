"""Gives each sentence that a model wrote its basis, or drops it.

The basis is `recorded` if a quote says the same, `web` if a page does, and otherwise `inferred`.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

import numpy as np

from whyso.agents.citations import LINK
from whyso.agents.opposites import turning_words, turns_round
from whyso.agents.small import prompts
from whyso.agents.small.digest import Digest
from whyso.models.encoders import Embedder
from whyso.records import Basis, Claim, Evidence, Quote, Side
from whyso.text.sentences import split_sentences
from whyso.text.words import stems, stems_in_order, without_urls, words

if TYPE_CHECKING:
    from whyso.models.entailment import Entailment

_ENTAILED = 0.9
_CONTRADICTED = 0.95
# The entailment model errs on texts that have little in common, so words must be shared too.
_WORDS_IN_COMMON = 0.5
_REPEATS = 0.85
_ON_THE_SUBJECT = 0.3
_FEWEST_WORDS = 3
_COPIED = 0.9
# The openings that the prompts ask for. They are no part of what a claim states.
_FRAME = re.compile(
    r"^(?P<gain>It helps \w+ because |The main gain is that )"
    r"|^(?P<cost>It hurts \w+ because |The main cost is that )|^For \w+, "
)
_SIDES: dict[str | None, Side] = {"gain": "gain", "cost": "cost"}
_SPEAKS_FOR_THE_TEAM = re.compile(
    r"\b(?:the|a) (?:developer|author|reviewer|team|maintainer)s?(?:'s)? (?:\w+ ){0,2}?"
    r"(?:sa(?:id|ys)|wrote|want|believ|th(?:ink|ought)|suggest|argu|agree|decid|prefer|point)",
    re.IGNORECASE,
)
_MOST_NEW_WORDS = 1
# Where the text has one of these, so must the claim: the model takes "it seems to leak" and
# "does it leak?" to support "it leaks".
_KEPT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:seem\w*|presum\w+|probably|likely|may(?:be)?|perhaps|might|guess|suspect|suppose"
        r"|apparently|not sure|unsure|\w*n[o'’]t (?:think|believe|imagine))\b|\?\W*$",
        r"\b(?:if|unless|when\w*|would|could|should)\b",
        r"\botherwise\b",
        r"![A-Z_(]",  # a negation in code
        r"\s\([A-Z\d]\)",  # the name of one option among several
    )
]


class Grounder:
    def __init__(self, entailment: "Entailment", embedder: Embedder) -> None:
        self._entailment, self._embedder = entailment, embedder

    def claims(
        self, sentences: Sequence[str], digest: Digest, evidence: Sequence[Evidence]
    ) -> list[Claim]:
        """The sentences that can be given a basis, without repeats."""
        claims = (self.ground(sentence, digest, evidence) for sentence in sentences)
        return self.distinct([claim for claim in claims if claim])

    def ground(self, text: str, digest: Digest, evidence: Sequence[Evidence]) -> Claim | None:
        """None if it copies, misquotes or contradicts the record, or is beside this decision."""
        restates, text = text.startswith(prompts.RESTATED), _without_opening(text)
        statement = _FRAME.sub("", text)
        said = stems(statement)
        if len(said) < _FEWEST_WORDS or LINK.search(text) or text.endswith(("?", ":")):
            return None
        record = [*digest.arguments(), *digest.statements]
        shared = {item: len(said & stems(item.text)) / len(said) for item in [*evidence, *record]}
        near = [item for item in shared if shared[item] >= _WORDS_IN_COMMON]
        judged = self._entailment.judge([without_urls(item.text) for item in near], statement)
        verdicts = dict(zip(near, judged, strict=True))
        support = [
            item
            for item in near
            if verdicts[item]["entailment"] >= _ENTAILED
            and keeps_the_sense(without_urls(item.text), statement)
        ]
        # That something is a gain or a cost is the model's own view, even where a quote says it.
        frame = _FRAME.match(text)
        side = _SIDES.get(frame.lastgroup) if frame else None
        if side:
            sides = {digest.favours(quote) for quote in digest.arguments() if quote in support}
            if sides == {side == "cost"}:
                return None
            support = [item for item in support if not isinstance(item, Quote)]
        if support:
            best = max(support, key=lambda item: (isinstance(item, Quote), shared[item]))
            basis: Basis = "recorded" if isinstance(best, Quote) else "web"
            copied = SequenceMatcher(None, words(text), words(best.text)).ratio() >= _COPIED
            return None if copied else Claim(text=text, basis=basis, cites=(best.id,), side=side)
        if restates or _SPEAKS_FOR_THE_TEAM.search(text):
            return None
        if any(
            item in record and verdicts[item]["contradiction"] >= _CONTRADICTED for item in near
        ):
            return None
        about = [digest.problem, digest.decision, *(quote.text for quote in record)]
        claim, *subjects = self._embedder.embed([statement, *about])
        on_subject = (np.array(subjects) @ claim).max() >= _ON_THE_SUBJECT
        return Claim(text=text, basis="inferred", side=side) if on_subject else None

    def distinct(self, claims: Sequence[Claim], after: Sequence[str] = ()) -> list[Claim]:
        """Those that repeat neither an earlier one nor a text in `after`."""
        texts = [*after, *(_FRAME.sub("", claim.text) for claim in claims)]
        vectors = list(self._embedder.embed(texts)) if claims else []
        kept = list(range(len(after)))
        for index in range(len(after), len(vectors)):
            if all(vectors[index] @ vectors[other] < _REPEATS for other in kept):
                kept.append(index)
        return [claims[index - len(after)] for index in kept[len(after) :]]


def keeps_the_sense(text: str, claim: str) -> bool:
    """Whether the claim is made of one sentence's own words, in their order.

    A small model often joins the parts of a sentence wrongly, or turns a cause round, and the
    entailment model sees only that every word is there.
    """
    return any(_is_cut_from(text[start:end], claim) for start, end in split_sentences(text))


def _is_cut_from(sentence: str, claim: str) -> bool:
    if any(kept.search(sentence) and not kept.search(claim) for kept in _KEPT):
        return False
    if turning_words(sentence) != turning_words(claim) or turns_round([sentence], claim):
        return False
    said, claimed = stems_in_order(sentence), stems_in_order(claim)
    taken, rest = [stem for stem in claimed if stem in said], iter(said)
    return len(claimed) - len(taken) <= _MOST_NEW_WORDS and all(stem in rest for stem in taken)


def _without_opening(text: str) -> str:
    rest = text.removeprefix(prompts.RESTATED).lstrip(" ,:")
    plain_word = re.match(r"[a-z-]+[ ,]", rest)  # a name from code keeps its case
    return rest[0].upper() + rest[1:] if plain_word else rest
