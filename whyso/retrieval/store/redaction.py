"""Takes out of an Answer what a saved one does not keep, and what has left the store.

It goes by the types of the values, wherever they are in the Answer, so a new field needs no code
here as long as it holds threads' words only in Quotes, Threads and Claims.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel

from whyso.records import Answer, Aspect, Claim, Correction, Notice, Quote, Solution, Thread
from whyso.retrieval.store.standing import Standing

Record = TypeVar("Record", bound=BaseModel)

REMOVED = Notice(
    code="text_removed",
    text="Something was removed from this answer, because it is no longer in the store.",
)
_GONE: Any = object()
_UNCITED = {"definition": "", "struck": (), "struck_because": ()}  # of an Aspect
# What still makes sense of an answer when the thread that it was from has gone.
_BESIDE_THE_FIRST_THREAD = {
    *("question", "status", "reasons", "also", "threads", "context"),
    *("corrections", "similar_corrections", "people", "searched", "warnings"),
}


def slimmed(answer: Answer) -> Answer:
    """Without its threads' posts, or the mined options that it does not name."""
    named = {answer.decision, *answer.options}

    def slim(value: Any) -> Any:
        if not isinstance(value, Thread):
            return value
        solutions = tuple(solution for solution in value.solutions if solution.id in named)
        unshown = dict.fromkeys(("posts", "wordless_reviews", "links", "problem"), ())
        return value.model_copy(update={**unshown, "solutions": solutions})

    kept: Answer = _rebuilt(answer, slim)
    return kept


def redacted(answer: Answer, standing: Standing) -> Answer:
    """The same object, if all of it still stands."""
    titles = {t.identity: standing.title_of(t) for t in _within(answer, Thread)}
    lost = {key for (_, key), title in titles.items() if title is None}
    gone = {q.id for q in _within(answer, Quote) if q.thread in lost or not standing.holds(q)}
    if not gone and all(titles[t.identity] == t.title for t in _within(answer, Thread)):
        return answer
    # An option's first quote is what it is known by.
    gone |= {s.id for s in _within(answer, Solution) if s.quotes[0].id in gone}

    def redact(value: Any) -> Any:
        match value:
            case str():
                return _GONE if value in gone else value
            case Thread():
                title = titles[value.identity]
                return _GONE if title is None else value.model_copy(update={"title": title})
            # What a model wrote with no citation may repeat anything that it read.
            case Claim():
                return value if value.cites and gone.isdisjoint(value.cites) else _GONE
            case Aspect():
                return value.model_copy(update=_UNCITED)
        return value

    return _mended(_rebuilt(answer, redact), answer)


def without_note(answer: Answer, correction: str) -> Answer:
    """The rest of a correction stays, since it says why the answer was as it was."""

    def redact(value: Any) -> Any:
        if not (isinstance(value, Correction) and value.id == correction):
            return value
        return _GONE if value.kind == "note" else value.model_copy(update={"text": ""})

    left = _rebuilt(answer, redact)
    return answer if left == answer else _mended(left, answer)


def _mended(left: Answer, whole: Answer) -> Answer:
    """What is left, as an answer that claims no more than it shows."""
    if [t.identity for t in left.threads[:1]] != [t.identity for t in whole.threads[:1]]:
        left = Answer(**{name: getattr(left, name) for name in _BESIDE_THE_FIRST_THREAD})
    mended = {
        "sure": left.sure and bool(left.because),
        "corrections": tuple(each for each in left.corrections if each.applies),
        "similar_corrections": tuple(each for each in left.similar_corrections if each.applies),
        "warnings": tuple(dict.fromkeys([REMOVED, *left.warnings])),
    }
    return left.model_copy(update=mended)


def _within(value: Any, kind: type[Record]) -> Iterator[Record]:
    if isinstance(value, kind):
        yield value
    if isinstance(value, BaseModel):
        value = dict(value)
    if isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _within(part, kind)


def _rebuilt(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with `change` made to it and to all within it, the outer first.

    What becomes _GONE is left out, and takes with it a record that cannot do without it.
    """
    value = change(value)
    if isinstance(value, tuple | list):
        return tuple(part for each in value if (part := _rebuilt(each, change)) is not _GONE)
    if isinstance(value, dict):
        parts = {key: _rebuilt(each, change) for key, each in value.items()}
        return {
            k: part for k, part in parts.items() if part is not _GONE and change(k) is not _GONE
        }
    if not isinstance(value, BaseModel):
        return value
    parts = {}
    for name, field in type(value).model_fields.items():
        parts[name] = part = _rebuilt(whole := getattr(value, name), change)
        if field.is_required() and (part is _GONE or (whole and part == ())):
            return _GONE
        if part is _GONE:
            parts[name] = field.get_default()
    return value.model_copy(update=parts)
