"""The Reviewer: accepts, strikes out or corrects the Analyst's claims.

It is not shown the background, so a web page that misled the Analyst cannot mislead it too.
"""

from dataclasses import replace

from whyso.agents import prompts
from whyso.agents.branch import Branch
from whyso.agents.grounding import Grounder
from whyso.errors import ModelError
from whyso.models.chat.chat import Chat


def review(chat: Chat, grounder: Grounder, branch: Branch) -> Branch:
    """A claim that a quote supports needs no review. Any other is dropped if the model fails."""
    brief = branch.brief
    kept = [claim for claim in branch.claims if claim.basis == "recorded"]
    struck = []
    try:
        for claim in [claim for claim in branch.claims if claim.basis != "recorded"]:
            if chat.choose(prompts.review(brief, claim.text), prompts.VERDICTS)[0] == "Yes":
                kept.append(claim)
            else:
                struck.append(claim.text)
        # If it is asked to correct a claim, a small model only writes it again.
        if struck and not chat.is_slow:
            written = chat.write(prompts.revise(brief, branch.aspect, struck[-1]))
            kept += grounder.distinct(grounder.claims(written, brief, ()), after=struck)
    except ModelError as error:
        return replace(branch, claims=kept, struck=struck, error=str(error))
    return replace(branch, claims=kept, struck=struck)
