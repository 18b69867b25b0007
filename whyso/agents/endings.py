"""What the way in which a thread ended shows for certain. It comes before any model's reading."""

from whyso.records import Outcome, Quote, Solution, Thread
from whyso.retrieval.sources.jira.endings import is_refusal


def is_merged(thread: Thread) -> bool:
    return thread.kind == "pull" and thread.ending == "done"


def is_closed_unmerged(thread: Thread) -> bool:
    """This is no refusal: its change may have been merged by hand, or have gone on elsewhere."""
    return thread.kind == "pull" and thread.ending in ("dropped", "closed")


def went_on_elsewhere(thread: Thread) -> bool:
    """Whether it was closed for its successor, or as a duplicate."""
    duplicates = any(link.kind == "duplicates" for link in thread.links)
    is_unfinished = thread.ending in ("dropped", "closed")
    return is_unfinished and bool(
        thread.continued_in or duplicates or thread.state.lower() == "duplicate"
    )


def is_refused(thread: Thread) -> bool:
    """Whether the tracker says that what the opener asked for will not be done."""
    if thread.kind != "issue" or thread.ending != "dropped" or went_on_elsewhere(thread):
        return False
    # GitHub's state for an issue that is "not planned" is only "closed".
    return thread.state == "closed" or is_refusal(thread.state)


def recorded_outcome(thread: Thread) -> Outcome:
    """What became of the opener's own change or request; `open` if the ending does not tell."""
    if is_merged(thread):
        return "adopted"
    return "rejected" if is_refused(thread) else "open"


def possible_outcome(thread: Thread, option: Quote | None, guess: Outcome) -> Outcome:
    """A model's guess at how an option ended, or `open` if the record rules that guess out."""
    is_request = option is not None and option.post == thread.opening_id
    if guess == "adopted" and (is_closed_unmerged(thread) or (is_request and is_refused(thread))):
        return "open"
    if guess == "rejected" and thread.continued_in:
        return "open"
    return guess


def with_outcome(solution: Solution, outcome: Outcome) -> Solution:
    """The sentences that seemed to show another outcome are dropped."""
    if outcome == solution.outcome:
        return solution
    return solution.model_copy(update={"outcome": outcome, "outcome_quotes": ()})


def with_recorded_outcomes(thread: Thread) -> Thread:
    """A mined thread, without the outcomes that its ending rules out."""
    if thread.kind == "record":  # Its outcomes were read from its headings, and are no guesses.
        return thread
    solutions = (
        with_outcome(s, possible_outcome(thread, s.quotes[0], s.outcome)) for s in thread.solutions
    )
    return thread.model_copy(update={"solutions": tuple(solutions)})
