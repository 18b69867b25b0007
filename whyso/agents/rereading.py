"""The Extractor's second reading, by a capable chat model that may look further with tools."""

from dataclasses import replace
from functools import partial

from whyso.agents.extractor import Finding
from whyso.agents.run import Run
from whyso.agents.tools import RecordTools
from whyso.reader.chat.prompts import FOLLOW_UP
from whyso.reader.chat.reader import ChatReader
from whyso.reader.reading import Reading


def reread(run: Run, finding: Finding, first: dict[int, Reading]) -> dict[int, Reading]:
    """As `Extractor.read`. `first` is what the trained reader made of the same threads."""
    extractor = run.extractor
    reader = ChatReader(
        run.chat,
        run.kit.settings.context,
        promise={id: score for each in first.values() for id, score in each.promise.items()},
        tools=lambda numbers: RecordTools(
            extractor.search, extractor.mining, numbers
        ).for_langchain(),
        on_unchecked=partial(run.model_failed, "Its own short answer is unchecked, and left out"),
    )
    return extractor.read(finding, reader)


def following(question: str, earlier: Finding) -> Finding:
    """A follow-up, to be answered from the threads of the question before it."""
    spelt_out = FOLLOW_UP.format(question=question, earlier=earlier.spelt_out)
    return replace(earlier, question=question, spelt_out=spelt_out)
