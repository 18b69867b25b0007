"""A reversal that no one sentence tells.

"Raise the upload limit" undoes "Limit uploads to 10 MB", though it only says "the cap from #1 turns
away most scans". The signs are in what the later title does, and in whether it does so to the very
thing that the earlier thread brought in.
"""

import re
from typing import Literal

from pydantic import BaseModel

from whyso.models.encoders import Embedder
from whyso.models.linear import Features, sigmoid, weigh
from whyso.text.words import identifiers, stems, words

Act = Literal["reverted", "replaced", "retuned"]  # the last gives a setting another value

_PREFIX = re.compile(r"^\S{1,40}: ")  # as in "fix(ui): "
_AS_ORIGIN = re.compile(r"\b(?:from|in|by|with|since|of) (?:PR )?#1\b|^#1\b|\(#1\)")


class TitleJudge(BaseModel, frozen=True):
    acts: dict[str, Act] = {}  # by the word that opens a title: what it may have done
    weights: Features = {}

    def act_of(self, title: str) -> Act | None:
        return self.acts.get(_verb(title))

    def chance(self, earlier: str, later: str, mention: str, embedder: Embedder) -> float:
        names = [{*identifiers(title)} for title in (earlier, later)]
        # Two names from one code base share most of their words, and are still two things.
        if all(names) and not names[0] & names[1]:
            return 0.0
        return float(sigmoid(weigh(self.weights, self.features(earlier, later, mention, embedder))))

    def features(self, earlier: str, later: str, mention: str, embedder: Embedder) -> Features:
        """Of two titles, and the sentence of the later thread that names the earlier as `#1`."""
        own, newer = embedder.embed([earlier, later])
        old, new = _subject(earlier), _subject(later)
        return {
            "bias": 1.0,
            "titles_alike": float(own @ newer),
            "new_in_old": len(old & new) / max(len(new), 1),
            "as_origin": float(bool(_AS_ORIGIN.search(mention))),
            # A second removal mostly finishes what the first began.
            "same_act": float(self.act_of(earlier) == self.act_of(later)),
        }


def _verb(title: str) -> str:
    return next(iter(words(_PREFIX.sub("", title))), "")


def _subject(title: str) -> set[str]:
    named = stems(_PREFIX.sub("", title)) - stems(_verb(title))
    return {stem for stem in named if not stem.isdigit()}
