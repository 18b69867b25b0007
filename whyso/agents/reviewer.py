"""The Reviewer: strikes out the Analyst's claims that do not stand, and says why.

A model is shown what a claim cites and the discussion around that, since a sentence alone does not
tell what it was about or what came of it. It is shown no other background, which could sway it.
"""

from collections.abc import Sequence
from dataclasses import replace

from whyso.agents import prompts
from whyso.agents.branch import Branch, Sided, Struck
from whyso.agents.brief import Brief
from whyso.agents.citations import claim_citing
from whyso.agents.opposites import turns_round
from whyso.agents.run import Run
from whyso.agents.surroundings import record_around
from whyso.errors import ModelError
from whyso.reader.numbering import one_line
from whyso.records import Claim, Evidence, Quote, Thread, alias_of

_LONGEST_WHY = 200


def quote(run: Run, branch: Branch) -> Branch:
    """Strikes a quote that its author took back, and a gain that a later thread gave up."""
    faults = {
        each.evidence.id: each.struck or _overturned(each, branch.brief) for each in branch.sided
    }
    struck = [Struck(s.evidence.text, why) for s in branch.sided if (why := faults[s.evidence.id])]
    return replace(
        branch,
        claims=[claim for claim in branch.claims if not faults[claim.cites[0]]],
        struck=struck,
    )


def _overturned(point: Sided, brief: Brief) -> str | None:
    answer, quote = brief.answer, point.evidence
    if not (answer and answer.reversals and point.side == "gain" and isinstance(quote, Quote)):
        return None
    latest = answer.reversals[0]
    is_of_the_decision = quote.thread == answer.threads[0].key
    return f"{alias_of(latest.thread.key)} later {latest.kind} this" if is_of_the_decision else None


def write(run: Run, branch: Branch) -> Branch:
    """If the model fails, no claim is kept, since none has been checked."""
    try:
        reviewed = verdicts_on(run, branch.brief, branch.claims, branch.evidence, branch.threads)
    except ModelError as error:
        return replace(branch, claims=[], error=str(error))
    return replace(
        branch,
        claims=[each for each in reviewed if isinstance(each, Claim)],
        struck=[*branch.struck, *(each for each in reviewed if isinstance(each, Struck))],
    )


def verdicts_on(
    run: Run,
    brief: Brief,
    claims: Sequence[Claim],
    evidence: Sequence[Evidence],
    threads: Sequence[Thread],
) -> list[Claim | Struck]:
    """What becomes of each claim. One that stands, but not on its citations, becomes `inferred`."""
    if not claims:
        return []
    cited = [item for item in evidence if any(item.id in claim.cites for claim in claims)]
    record = record_around(brief, cited, threads, run.kit.settings.context)
    reply = run.chat.fill(prompts.Verdicts, prompts.review(brief, claims, cited, record))
    verdicts = {verdict.claim: verdict for verdict in reply.verdicts}
    texts = {item.id: item.text for item in evidence}
    reviewed: list[Claim | Struck] = []
    for number, claim in enumerate(claims, 1):
        verdict = verdicts.get(number)
        if verdict is None:
            raise ModelError(f"its review left out claim {number}")
        if not verdict.stands:
            why = one_line(verdict.why, _LONGEST_WHY) or "the model found that it does not stand"
            reviewed.append(Struck(claim.text, why))
        elif verdict.side != claim.side:
            reviewed.append(Struck(claim.text, f"it is not clearly a {claim.side}"))
        elif verdict.supported and not turns_round([texts[id] for id in claim.cites], claim.text):
            reviewed.append(claim)
        else:
            reviewed.append(claim_citing(claim.text, claim.side, []))
    return reviewed
