"""The Trade-off Analyst: joins the aspects, and sets what was gained beside what was paid."""

from collections.abc import Sequence
from dataclasses import replace

from whyso.agents import prompts, reviewer
from whyso.agents.branch import Branch, analysis_of
from whyso.agents.citations import claim_citing, fault_of
from whyso.agents.run import Run
from whyso.errors import ModelError
from whyso.records import Analysis, Claim, Evidence

_MOST_QUOTES_A_SIDE = 3


def quote(run: Run, branches: Sequence[Branch]) -> Analysis:
    """The surest few gains, then costs. The record comes before the web, and the rest is let go."""
    chances = {each.evidence.id: each.chance for branch in branches for each in branch.sided}
    claims = [claim for branch in branches for claim in branch.claims]
    claims.sort(key=lambda claim: (claim.basis == "web", -chances[claim.cites[0]]))
    # People copy each other's sentences, and so do pages.
    by_text: dict[str, Claim] = {}
    for claim in claims:
        by_text.setdefault(claim.text, claim)
    gains, costs = ([c for c in by_text.values() if c.side == side] for side in ("gain", "cost"))
    tradeoff = [*gains[:_MOST_QUOTES_A_SIDE], *costs[:_MOST_QUOTES_A_SIDE]]
    shown = (replace(b, claims=[c for c in b.claims if c in tradeoff]) for b in branches)
    return analysis_of([branch for branch in shown if branch.claims or branch.struck], tradeoff)


def write(run: Run, branches: Sequence[Branch]) -> Analysis | None:
    """There is no analysis if the model failed on every aspect."""
    if all(branch.error for branch in branches):
        return None
    try:
        # The missing aspect may be the one that decided the matter.
        if any(branch.error for branch in branches):
            raise ModelError("an aspect is missing")
        return analysis_of(branches, _final_rationale(run, branches))
    except ModelError as error:
        run.model_failed("No trade-off", error)
        return analysis_of(branches, [])


def _final_rationale(run: Run, branches: Sequence[Branch]) -> list[Claim]:
    findings = [(branch.aspect, claim) for branch in branches for claim in branch.claims]
    if not findings:
        return []
    brief, claims = branches[0].brief, [claim for _, claim in findings]
    evidence = {item.id: item for branch in branches for item in branch.evidence}
    points = run.chat.fill(prompts.FinalRationale, prompts.weigh(brief, findings)).points
    final = []
    for point in points[: prompts.MOST_POINTS]:
        text = " ".join(point.text.split())
        if fault := fault_of(text, point.findings, len(claims)):
            run.model_failed("A point of the trade-off was left out", fault)
        else:
            sources = [claims[number - 1] for number in point.findings]
            final.append(claim_citing(text, point.side, _cited_by(sources, evidence)))
    # A point in new words, or on another side, is a claim that the Reviewer has not seen.
    new = [claim for claim in final if claim not in claims]
    threads = [thread for branch in branches for thread in branch.threads]
    verdicts = reviewer.verdicts_on(run, brief, new, list(evidence.values()), threads)
    reviewed = dict(zip(new, verdicts, strict=True))
    outcomes = (reviewed.get(claim, claim) for claim in final)
    return list(dict.fromkeys(each for each in outcomes if isinstance(each, Claim)))


def _cited_by(sources: Sequence[Claim], evidence: dict[str, Evidence]) -> list[Evidence]:
    """A point that draws on an inference is one too, so it cites nothing."""
    if not all(source.cites for source in sources):
        return []
    return [evidence[id] for source in sources for id in source.cites]
