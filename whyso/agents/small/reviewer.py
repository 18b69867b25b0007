"""The Reviewer: accepts, strikes out or corrects the Analyst's claims.

It is not shown the background, so a web page that misled the Analyst cannot mislead it too.
"""

from dataclasses import replace

from whyso.agents.branch import Branch, Struck
from whyso.agents.run import Run
from whyso.agents.small import prompts
from whyso.agents.small.digest import digest_of
from whyso.agents.small.grounding import Grounder
from whyso.errors import ModelError


def review(run: Run, branch: Branch) -> Branch:
    """A claim that a quote supports needs no review. Any other is dropped if the model fails."""
    chat, grounder = run.plain_chat, Grounder(run.kit.entailment, run.kit.search.embedder)
    digest = digest_of(branch.brief)
    kept = [claim for claim in branch.claims if claim.basis == "recorded"]
    struck = []
    try:
        for claim in [claim for claim in branch.claims if claim.basis != "recorded"]:
            if chat.choose(prompts.review(digest, claim.text), prompts.VERDICTS)[0] == "Yes":
                kept.append(claim)
            else:
                struck.append(Struck(claim.text, "the model found that it makes no sense"))
        # If it is asked to correct a claim, a small model only writes it again.
        if struck and not chat.is_slow:
            written = chat.write(prompts.revise(digest, branch.aspect, struck[-1].text))
            wrong = [each.text for each in struck]
            kept += grounder.distinct(grounder.claims(written, digest, ()), after=wrong)
    except ModelError as error:
        return replace(branch, claims=kept, struck=struck, error=str(error))
    return replace(branch, claims=kept, struck=struck)
