"""The Analyst: what the team said about one aspect, and what follows from the background."""

from dataclasses import replace

from whyso.agents.branch import Branch
from whyso.agents.run import Run
from whyso.agents.small import prompts
from whyso.agents.small.digest import digest_of
from whyso.agents.small.grounding import Grounder
from whyso.errors import ModelError


def analyse(run: Run, branch: Branch) -> Branch:
    """The branch with its claims. If only some replies fail, the others still give claims."""
    grounder = Grounder(run.kit.entailment, run.kit.search.embedder)
    digest = digest_of(branch.brief)
    asked = [prompts.restate(quote.text) for quote in branch.arguments]
    notes = [item.text for item in branch.evidence]
    helps = digest.is_helped(branch.arguments)
    asked.append(prompts.analyse(digest, branch.aspect, notes, helps=helps))
    sentences, failure = run.plain_chat.write_each(asked)
    try:
        claims = grounder.claims(sentences, digest, branch.evidence)
    except ModelError as error:
        claims, failure = [], error
    return replace(branch, claims=claims, error=str(failure) if failure else None)
