"""`whyso eval miner`: the mined options, arguments, stances and outcomes of labelled threads."""

import threading
from collections.abc import Callable
from functools import lru_cache

from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Counts
from whyso.evals.labelled import Case, Split
from whyso.evals.mining.scores import MINER_FIGURES, score_thread
from whyso.evals.runner import Runner
from whyso.miner.card import SHIPPED, miner_version
from whyso.miner.loading import open_miner
from whyso.records import Thread

System = Callable[[Case], Thread]


def evaluation(runner: Runner, split: Split) -> Evaluation:
    cases, settings = runner.data.cases(split), runner.settings
    folder = settings.miner or SHIPPED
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
