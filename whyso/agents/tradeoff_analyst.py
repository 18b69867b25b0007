"""The Trade-off Analyst: joins the aspects, and says what was gained and at what cost."""

from collections.abc import Sequence
from dataclasses import replace

from whyso.agents import prompts
from whyso.agents.branch import Branch
from whyso.agents.grounding import Grounder
from whyso.errors import ModelError
from whyso.models.chat.chat import Chat
from whyso.records import Analysis

_MOST_FINDINGS_ON_A_CPU = 2


def weigh(
    chat: Chat, grounder: Grounder, branches: Sequence[Branch]
) -> tuple[Analysis | None, ModelError | None]:
    """The whole analysis, and the failure that cost it some or all of its trade-off.

    There is no analysis if the model failed on every aspect and left no claim.
    """
    brief = branches[0].brief
    claims = grounder.distinct([claim for branch in branches for claim in branch.claims])
    if not claims and all(branch.error for branch in branches):
        return None, None
    aspects = []
    for branch in branches:
        # A claim that several aspects make is shown only under the first.
        own = [claim for claim in branch.claims if any(claim is kept for kept in claims)]
        aspects.append(replace(branch, claims=own).as_aspect())
    evidence = [item for branch in branches for item in branch.evidence]
    limit = _MOST_FINDINGS_ON_A_CPU if chat.is_slow else None
    gains, costs = (_findings(branches, helps)[:limit] for helps in (True, False))
    sentences, failure = chat.write_each(
        [prompts.weigh_gain(brief, gains), prompts.weigh_cost(brief, costs)]
    )
    try:
        tradeoff = grounder.claims(sentences, brief, evidence)
    except ModelError as error:
        tradeoff, failure = [], error
    cited = {id for claim in [*claims, *tradeoff] for id in claim.cites}
    known = {item.id: item for item in [*evidence, *brief.arguments(), *brief.statements]}
    analysis = Analysis(
        aspects=tuple(aspects),
        tradeoff=tuple(tradeoff),
        evidence=tuple(item for id, item in known.items() if id in cited),
        web_searches=tuple(phrase for branch in branches for phrase in branch.searches),
    )
    return analysis, failure


def _findings(branches: Sequence[Branch], helps: bool) -> list[str]:
    """One side of the trade-off: what the team said, then the claims that the Reviewer kept."""
    brief = branches[0].brief
    said = [quote.text for quote in brief.arguments() if brief.favours(quote) == helps]
    return said + [claim.text for b in branches if b.helps == helps for claim in b.claims]
