"""The Analyst: what a decision gains and what it costs in one aspect."""

from collections.abc import Sequence
from dataclasses import replace

from whyso.agents import prompts
from whyso.agents.branch import Branch, Struck
from whyso.agents.citations import claim_citing, fault_of
from whyso.agents.run import Run
from whyso.errors import ModelError
from whyso.records import Claim, Evidence


def quote(run: Run, branch: Branch) -> Branch:
    """Each claim is the exact text of the one quote or passage that it cites."""
    claims = [claim_citing(s.evidence.text, s.side, [s.evidence]) for s in branch.sided]
    return replace(branch, claims=claims)


def write(run: Run, branch: Branch) -> Branch:
    """The model's claims. Their citations are known to exist, and not yet to support them."""
    try:
        drafts = run.chat.fill(prompts.Drafts, prompts.analyse(branch)).claims
    except ModelError as error:
        return replace(branch, error=str(error))
    claims, struck = [], []
    for draft in drafts[: prompts.MOST_CLAIMS]:
        text = " ".join(draft.text.split())
        if fault := fault_of(text, draft.cites, len(branch.evidence)):
            struck.append(Struck(text, fault))
        else:
            claims.append(_claim_of(text, draft, branch.evidence))
    return replace(branch, claims=list(dict.fromkeys(claims)), struck=struck)


def _claim_of(text: str, draft: prompts.Draft, evidence: Sequence[Evidence]) -> Claim:
    cited = [] if draft.basis == "inferred" else [evidence[number - 1] for number in draft.cites]
    return claim_citing(text, draft.side, cited)
