"""The Analyst: what the team said about one aspect, and what follows from the background."""

from dataclasses import replace

from whyso.agents import prompts
from whyso.agents.branch import Branch
from whyso.agents.grounding import Grounder
from whyso.errors import ModelError
from whyso.models.chat.chat import Chat


def analyse(chat: Chat, grounder: Grounder, branch: Branch) -> Branch:
    """The branch with its claims. If only some replies fail, the others still give claims."""
    brief = branch.brief
    asked = [prompts.restate(quote.text) for quote in branch.arguments]
    notes = [item.text for item in branch.evidence]
    asked.append(prompts.analyse(brief, branch.aspect, notes, helps=branch.helps))
    sentences, failure = chat.write_each(asked)
    try:
        claims = grounder.claims(sentences, brief, branch.evidence)
    except ModelError as error:
        claims, failure = [], error
    return replace(branch, claims=claims, error=str(failure) if failure else None)
