"""`whyso eval miner`."""

import threading
from collections import defaultdict

from whyso.evals.figures import Counts, Report, figures
from whyso.evals.labelled import DataFolder, Split
from whyso.evals.mining.scores import MINER_FIGURES, score_thread
from whyso.miner.card import SHIPPED, miner_version
from whyso.miner.loading import open_miner
from whyso.progress import Reporter
from whyso.settings import Settings


def evaluate(
    data: DataFolder, split: Split, limit: int | None, settings: Settings, reporter: Reporter
) -> Report:
    cases = data.cases(split)[:limit]
    miner, chat = open_miner(settings.miner or SHIPPED, reporter), None
    if settings.check:
        from whyso.models.chat.chat import Chat
        from whyso.models.chat.providers import load_chat_model

        chat = Chat(load_chat_model(settings, reporter), threading.Event())
    counts: dict[str, list[Counts]] = defaultdict(list)
    for done, case in enumerate(cases, 1):
        thread = case.thread.with_rationale(miner.mine(case.thread))
        counts["whyso"].append(score_thread(case, thread.solutions, thread.problem))
        if chat:
            from whyso.agents.checking import check_solutions

            thread = check_solutions(chat, thread, [solution.id for solution in thread.solutions])
            counts["checked"].append(score_thread(case, thread.solutions, thread.problem))
        reporter.step(f"Mining the {split} split", done, len(cases))
    systems = {name: figures(counts[name], MINER_FIGURES) for name in ["whyso", *counts]}
    run = {"miner": miner_version(settings.miner or SHIPPED), "model": chat and settings.model}
    return Report(split=split, items=len(cases), unit="threads", systems=systems, run=run)
