"""The three ways in which the agents can work. The setting `model` chooses one for all five."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from whyso.agents import analyst, aspect_identifier, collector, reviewer, tradeoff_analyst
from whyso.agents.branch import Branch
from whyso.agents.brief import Brief
from whyso.agents.run import Run
from whyso.models.chat.shared import SharedChatModel
from whyso.records import Analysis, WebPassage


class Way(NamedTuple):
    """What each of the graph's nodes calls."""

    search_web: Callable[[Run, Brief], list[WebPassage]] | None
    identify_aspects: Callable[[Run, Brief], list[Branch]]
    collect: Callable[[Run, Branch], Branch]
    analyse: Callable[[Run, Branch], Branch]
    review: Callable[[Run, Branch], Branch]
    weigh: Callable[[Run, Sequence[Branch]], Analysis | None]
    needs_options: bool = False  # it starts from what the miner found


QUOTING = Way(
    collector.search_by_keywords,
    aspect_identifier.quote,
    collector.quote,
    analyst.quote,
    reviewer.quote,
    tradeoff_analyst.quote,
)
WRITING = Way(
    collector.search_by_written_phrases,
    aspect_identifier.write,
    collector.write,
    analyst.write,
    reviewer.write,
    tradeoff_analyst.write,
)


def way_for(chat_model: SharedChatModel) -> Way:
    if not chat_model.is_set:
        return QUOTING
    return WRITING if chat_model.is_capable else _with_a_small_model()


def _with_a_small_model() -> Way:
    from whyso.agents.small import analyst, aspect_identifier, collector, reviewer, tradeoff_analyst

    return Way(
        None,  # Its Collector searches for each aspect, since their names come from a fixed list.
        aspect_identifier.identify_aspects,
        collector.collect,
        analyst.analyse,
        reviewer.review,
        tradeoff_analyst.weigh,
        needs_options=True,
    )
