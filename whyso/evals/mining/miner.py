"""`whyso eval miner`: the mined options, arguments, stances and outcomes of labelled threads."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

from pydantic import BaseModel

from whyso.agents.mining import ChatMining
from whyso.evals.evaluation import CaseSet, Evaluation, OnFailure, Trial, counted
from whyso.evals.figures import Counts, Figure, figures
from whyso.evals.labelled import Case, Split
from whyso.evals.mining.scores import MINER_FIGURES, score_thread
from whyso.evals.runner import Runner
from whyso.miner.card import miner_version
from whyso.miner.loading import open_miner, trained_folder
from whyso.models.chat.shared import SharedChatModel
from whyso.records import Rationale, Thread

System = Callable[[Case], Thread]


def evaluation(runner: Runner, split: Split) -> Evaluation:
    if runner.settings.miner == "chat":
        return _of_chat_miner(runner, split)
    cases, settings = runner.data.cases(split, runner.limit), runner.settings
    folder = trained_folder(settings)
    miner = open_miner(folder, runner.reporter)

    # The checked system starts from what was just mined.
    @lru_cache(maxsize=1)
    def mine(case: Case) -> Thread:
        return case.thread.with_rationale(miner.mine(case.thread))

    systems: dict[str, System] = {"whyso": mine}
    if settings.check:
        systems["checked"] = _checked(mine, runner)
    scorers = [counted(_count, MINER_FIGURES)]
    return Evaluation(
        name="miner",
        split=split,
        unit="threads",
        sets=[CaseSet(cases, systems, scorers, task=f"Mining the {split} split")],
        tested={
            "miner": miner_version(folder),
            "model": settings.model if settings.check else None,
        },
    )


class _Paid(BaseModel):
    """What the chat miner found in a thread, and how many tokens that sent."""

    rationale: Rationale = Rationale()
    tokens_sent: int = 0


def _of_chat_miner(runner: Runner, split: Split) -> Evaluation:
    """A thread on which the model fails is counted apart, and is tried again by the next run."""
    settings = runner.settings
    miner = ChatMining(SharedChatModel(settings, runner.reporter), settings.context)
    miner.load_model()

    def ask(thread: Thread) -> _Paid:
        before, rationale = miner.use, miner.mine(thread)
        return _Paid(rationale=rationale, tokens_sent=miner.use.tokens_sent - before.tokens_sent)

    def mine(case: Case) -> _Paid:
        thread = case.thread
        content = [thread.model_dump(mode="json"), [post.raw for post in thread.posts]]
        identity = ["chat miner", runner.settings_with_effect(), content]
        return runner.results.cached(identity, _Paid, lambda: ask(thread))

    cases = CaseSet[Case, _Paid](
        runner.data.cases(split, runner.limit),
        systems={"whyso": mine},
        scorers=[_score_the_mined],
        task=f"Mining the {split} split",
        on_failure=OnFailure(name=lambda case: case.thread.key, output=lambda _: _Paid()),
    )
    return Evaluation(
        name="chat-miner",  # so that its report does not replace the trained miner's
        split=split,
        unit="threads",
        sets=[cases],
        tested={"miner": miner.version, "model": settings.model, "context": settings.context},
    )


def _score_the_mined(trials: Sequence[Trial[Case, _Paid]]) -> dict[str, Figure]:
    mined = [trial for trial in trials if not trial.error]
    counts = [_count(t.case, t.case.thread.with_rationale(t.output.rationale)) for t in mined]
    return figures(counts, MINER_FIGURES) | {
        "threads_scored": Figure(len(mined)),
        "threads_failed": Figure(len(trials) - len(mined)),
        "tokens_sent": Figure(sum(trial.output.tokens_sent for trial in mined)),
    }


def _count(case: Case, mined: Thread) -> Counts:
    return score_thread(case, mined.solutions, mined.problem)


def _checked(mine: System, runner: Runner) -> System:
    """The miner, with a chat model that checks each of its Solutions."""
    from whyso.agents.checking import check_solutions
    from whyso.models.chat.chat import Chat
    from whyso.models.chat.providers import load_chat_model

    chat = Chat(load_chat_model(runner.settings, runner.reporter), threading.Event())

    def check(case: Case) -> Thread:
        thread = mine(case)
        return check_solutions(chat, thread, [solution.id for solution in thread.solutions])

    return check
