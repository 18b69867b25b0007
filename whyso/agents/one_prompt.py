"""The strategies of `explain` in which no agent runs, and the chat model is asked only once."""

from typing import Literal

from whyso.agents import prompts
from whyso.agents.brief import Brief
from whyso.agents.citations import claim_citing, fault_of
from whyso.agents.run import Run
from whyso.agents.small import prompts as small_prompts
from whyso.agents.small.digest import digest_of
from whyso.agents.small.grounding import Grounder
from whyso.records import Claim


def rationale_of(run: Run, brief: Brief, strategy: Literal["zero-shot", "cot"]) -> list[Claim]:
    if not run.kit.chat_model.is_capable:
        return _by_a_small_model(run, brief, strategy)
    if strategy == "cot":
        points = run.chat.fill(prompts.ReasonedRationale, prompts.chain_of_thought(brief)).points
    else:
        points = run.chat.fill(prompts.Rationale, prompts.zero_shot(brief)).points
    claims = (claim_citing(" ".join(point.text.split()), point.side, []) for point in points)
    return [claim for claim in claims if not fault_of(claim.text)][: prompts.MOST_POINTS]


def _by_a_small_model(run: Run, brief: Brief, strategy: str) -> list[Claim]:
    digest, grounder = digest_of(brief), Grounder(run.kit.entailment, run.kit.search.embedder)
    prompt = small_prompts.chain_of_thought if strategy == "cot" else small_prompts.zero_shot
    return grounder.claims(run.plain_chat.write(prompt(digest)), digest, ())
