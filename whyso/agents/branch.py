"""What the Collector, the Analyst and the Reviewer hand on to each other for one aspect."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from whyso.agents.brief import Brief
from whyso.records import Analysis, Aspect, Claim, Evidence, Quote, Side, Thread


class Sided(NamedTuple):
    """A quote or a web passage that gives a gain or a cost of the decision."""

    evidence: Evidence
    side: Side
    chance: float
    struck: str | None = None  # why it must not be shown, if so


class Struck(NamedTuple):
    """What the Reviewer took out."""

    text: str
    why: str


@dataclass(frozen=True)
class Branch:
    """One aspect, such as security, on its way through the graph."""

    place: int  # among the aspects, of which the most important is the first
    aspect: str
    brief: Brief
    definition: str = ""
    siblings: Sequence[str] = ()  # the other aspects' names
    # The recorded arguments on this aspect, the best first. The agents that quote have them with
    # their sides, and the small model without.
    sided: Sequence[Sided] = ()
    arguments: Sequence[Quote] = ()
    evidence: Sequence[Evidence] = ()
    threads: Sequence[Thread] = ()  # those that a capable model's evidence is quoted from
    claims: Sequence[Claim] = ()
    struck: Sequence[Struck] = ()
    error: str | None = None  # why some or all of the model's replies are missing

    def as_aspect(self) -> Aspect:
        return Aspect(
            name=self.aspect,
            definition=self.definition,
            claims=tuple(self.claims),
            review="failed" if self.error else "revised" if self.struck else "accepted",
            struck=tuple(each.text for each in self.struck),
            struck_because=tuple(each.why for each in self.struck),
        )


def analysis_of(
    branches: Sequence[Branch], tradeoff: Sequence[Claim], more: Sequence[Evidence] = ()
) -> Analysis:
    """Of the branches' evidence and `more`, it keeps what is cited or was struck."""
    cited = {id for claim in tradeoff for id in claim.cites}
    cited |= {id for branch in branches for claim in branch.claims for id in claim.cites}
    struck = {each.text for branch in branches for each in branch.struck}
    known = dict.fromkeys([*(item for branch in branches for item in branch.evidence), *more])
    return Analysis(
        aspects=tuple(branch.as_aspect() for branch in branches),
        tradeoff=tuple(tradeoff),
        evidence=tuple(item for item in known if item.id in cited or item.text in struck),
    )
