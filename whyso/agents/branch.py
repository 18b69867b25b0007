"""What the Collector, the Analyst and the Reviewer hand on to each other for one aspect."""

from collections.abc import Sequence
from dataclasses import dataclass

from whyso.agents.brief import Brief
from whyso.records import Aspect, Claim, Evidence, Quote


@dataclass(frozen=True)
class Branch:
    """One aspect, such as security, on its way through the graph."""

    place: int  # among the aspects, of which the most important is the first
    aspect: str
    brief: Brief
    arguments: Sequence[Quote]  # the recorded ones that belong to this aspect, the best first
    evidence: Sequence[Evidence] = ()
    searches: Sequence[str] = ()  # the phrases that were sent to a web search
    claims: Sequence[Claim] = ()
    struck: Sequence[str] = ()  # the claims that the Reviewer took out
    error: str | None = None  # why some or all of the model's replies are missing

    @property
    def helps(self) -> bool:
        """Whether the aspect is weighed as a gain or as a cost."""
        return self.brief.favours(self.arguments[0] if self.arguments else None)

    def as_aspect(self) -> Aspect:
        return Aspect(
            name=self.aspect,
            claims=tuple(self.claims),
            review="failed" if self.error else "revised" if self.struck else "accepted",
            struck=tuple(self.struck),
        )
