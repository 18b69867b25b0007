"""The Trade-off Analyst: joins the aspects, and says what was gained and at what cost."""

from collections.abc import Sequence
from dataclasses import replace

from whyso.agents.branch import Branch, analysis_of
from whyso.agents.run import Run
from whyso.agents.small import prompts
from whyso.agents.small.digest import Digest, digest_of
from whyso.agents.small.grounding import Grounder
from whyso.errors import ModelError
from whyso.records import Analysis

_MOST_FINDINGS_ON_A_CPU = 2


def weigh(run: Run, branches: Sequence[Branch]) -> Analysis | None:
    """There is no analysis if the model failed on every aspect and left no claim."""
    chat, grounder = run.plain_chat, Grounder(run.kit.entailment, run.kit.search.embedder)
    digest = digest_of(branches[0].brief)
    claims = grounder.distinct([claim for branch in branches for claim in branch.claims])
    if not claims and all(branch.error for branch in branches):
        return None
    shown = []
    for branch in branches:
        # A claim that several aspects make is shown only under the first.
        own = [claim for claim in branch.claims if any(claim is kept for kept in claims)]
        shown.append(replace(branch, claims=own))
    evidence = [item for branch in branches for item in branch.evidence]
    limit = _MOST_FINDINGS_ON_A_CPU if chat.is_slow else None
    gains, costs = (_findings(digest, branches, helps)[:limit] for helps in (True, False))
    sentences, failure = chat.write_each(
        [prompts.weigh_gain(digest, gains), prompts.weigh_cost(digest, costs)]
    )
    try:
        tradeoff = grounder.claims(sentences, digest, evidence)
    except ModelError as error:
        tradeoff, failure = [], error
    if failure:
        run.model_failed(
            "Half of the trade-off is missing" if tradeoff else "No trade-off", failure
        )
    return analysis_of(shown, tradeoff, [*digest.arguments(), *digest.statements])


def _findings(digest: Digest, branches: Sequence[Branch], helps: bool) -> list[str]:
    """One side of the trade-off: what the team said, then the claims that the Reviewer kept."""
    said = [quote.text for quote in digest.arguments() if digest.favours(quote) == helps]
    on_this_side = (b for b in branches if digest.is_helped(b.arguments) == helps)
    return said + [claim.text for branch in on_this_side for claim in branch.claims]
