"""The Extractor's second reading, by a capable chat model that may look further with tools."""

from dataclasses import replace

from whyso.agents.extractor import Extractor, Finding
from whyso.agents.tools import RecordTools
from whyso.models.chat.structured import StructuredChat
from whyso.reader.chat.prompts import FOLLOW_UP
from whyso.reader.chat.reader import ChatReader
from whyso.reader.reading import Reading
from whyso.records import Answer


def reread(
    extractor: Extractor,
    chat: StructuredChat,
    context: int,
    finding: Finding,
    first: dict[int, Reading],
) -> tuple[Answer, int | None]:
    """As `Extractor.answer`. `first` is what the trained reader made of the same threads."""
    reader = ChatReader(
        chat,
        context,
        promise={id: score for each in first.values() for id, score in each.promise.items()},
        tools=lambda numbers: RecordTools(
            extractor.search, extractor.mining, numbers
        ).for_langchain(),
    )
    return extractor.answer(finding, extractor.read(finding, reader))


def following(question: str, earlier: Finding) -> Finding:
    """A follow-up, to be answered from the threads of the question before it."""
    spelt_out = FOLLOW_UP.format(question=question, earlier=earlier.spelt_out)
    return replace(earlier, question=question, spelt_out=spelt_out)
