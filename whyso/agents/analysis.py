"""What the Analyst, the Reviewer and the Trade-off Analyst do with a chat model's sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whyso.agents import prompts
from whyso.agents.brief import Brief
from whyso.agents.grounding import Grounder
from whyso.errors import ModelError
from whyso.models.chat.chat import Chat
from whyso.records import Analysis, Aspect, Claim, Evidence, Notice, Quote

_MOST_FINDINGS = 2


@dataclass(frozen=True)
class Branch:
    """One aspect on its way through the graph. After an `error` it only passes through."""

    place: int
    aspect: str
    brief: Brief
    arguments: Sequence[Quote]  # the recorded ones that fall to this aspect, the best first
    evidence: Sequence[Evidence] = ()
    searches: Sequence[str] = ()
    claims: Sequence[Claim] = ()
    struck: Sequence[str] = ()
    error: str | None = None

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


def analyse(chat: Chat, grounder: Grounder, branch: Branch) -> Branch:
    brief = branch.brief
    asked = [prompts.restate(quote.text) for quote in branch.arguments]
    notes = [item.text for item in branch.evidence]
    asked.append(prompts.analyse(brief, branch.aspect, notes, helps=branch.helps))
    try:
        claims = ground_all(grounder, chat.write_each(asked), brief, branch.evidence)
    except ModelError as error:
        return replace(branch, error=str(error))
    return replace(branch, claims=claims)


def review(chat: Chat, grounder: Grounder, branch: Branch) -> Branch:
    """What a quote supports needs no review. An unreviewed inference is never shown."""
    brief = branch.brief
    kept = [claim for claim in branch.claims if claim.basis == "recorded"]
    struck = []
    try:
        for claim in [claim for claim in branch.claims if claim.basis != "recorded"]:
            if chat.choose(prompts.review(brief, claim.text), prompts.VERDICTS)[0] == "Yes":
                kept.append(claim)
            else:
                struck.append(claim.text)
        # Asked to correct a claim, a small model writes it again.
        if struck and not chat.is_slow:
            written = chat.write(prompts.revise(brief, branch.aspect, struck[-1]))
            kept += grounder.distinct(ground_all(grounder, written, brief, ()), after=struck)
    except ModelError as error:
        return replace(branch, claims=kept, struck=struck, error=str(error))
    return replace(branch, claims=kept, struck=struck)


def weigh(
    chat: Chat, grounder: Grounder, branches: Sequence[Branch]
) -> tuple[Analysis | None, list[Notice]]:
    brief = branches[0].brief
    claims = grounder.distinct([claim for branch in branches for claim in branch.claims])
    if not claims and all(branch.error for branch in branches):
        return None, []
    aspects = []
    for branch in branches:
        own = [claim for claim in branch.claims if any(claim is kept for kept in claims)]
        aspects.append(replace(branch, claims=own).as_aspect())
    evidence = [item for branch in branches for item in branch.evidence]
    limit = _MOST_FINDINGS if chat.is_slow else None
    gains, costs = (_findings(branches, helps)[:limit] for helps in (True, False))
    asked = [prompts.weigh_gain(brief, gains), prompts.weigh_cost(brief, costs)]
    tradeoff, warnings = [], []
    try:
        tradeoff = ground_all(grounder, chat.write_each(asked), brief, evidence)
    except ModelError as error:
        warnings.append(failure("No trade-off", error))
    cited = {id for claim in [*claims, *tradeoff] for id in claim.cites}
    known = {item.id: item for item in [*evidence, *brief.arguments(), *brief.statements]}
    found = Analysis(
        aspects=tuple(aspects),
        tradeoff=tuple(tradeoff),
        evidence=tuple(item for id, item in known.items() if id in cited),
        web_searches=tuple(phrase for branch in branches for phrase in branch.searches),
    )
    return found, warnings


def _findings(branches: Sequence[Branch], helps: bool) -> list[str]:
    """One side of the trade-off: what the team said, then what the Reviewer let stand."""
    brief = branches[0].brief
    said = [quote.text for quote in brief.arguments() if brief.favours(quote) == helps]
    return said + [claim.text for b in branches if b.helps == helps for claim in b.claims]


def ground_all(
    grounder: Grounder, sentences: Sequence[str], brief: Brief, evidence: Sequence[Evidence]
) -> list[Claim]:
    claims = (grounder.ground(sentence, brief, evidence) for sentence in sentences)
    return grounder.distinct([claim for claim in claims if claim])


def failure(what: str, error: object) -> Notice:
    return Notice(code="model_failed", text=f"{what}: the model failed ({error}).")
