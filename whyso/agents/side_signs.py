"""What is known of a sentence that bears on its side. The weights are in `weights/sides.json`."""

from collections.abc import Sequence

import numpy as np

from whyso.models.linear import softmax
from whyso.reader.marks import Marks
from whyso.records import Quote

Signs = dict[str, float]


def own_signs(quotes: Sequence[Quote], marks: Sequence[Marks]) -> list[Signs]:
    """What needs no thread. `marks` are those of the windows that hold the quotes, in order."""
    sizes = [len(window.reason) for window in marks]
    return _rows(
        {name: _joined(marks, name) for name in ("reason", "choice", "against", "leans")}
        | {
            "bias": np.ones(len(quotes)),
            "on_topic": np.repeat([window.on_topic for window in marks], sizes),
            "length": np.log([min(len(quote.text), 300) + 1 for quote in quotes]),
            "asks": np.array([quote.text.endswith("?") for quote in quotes]),
        }
    )


def signs_in_thread(quotes: Sequence[Quote], marks: Sequence[Marks]) -> list[Signs]:
    """Adds how a sentence compares with the thread's others, who wrote it and where it stands."""
    reason, choice, against = (_joined(marks, name) for name in ("reason", "choice", "against"))
    of_reason, of_choice, of_against = map(softmax, (reason, choice, against))
    sizes = [len(window.reason) for window in marks]
    outcomes = np.repeat([softmax(window.outcome) for window in marks], sizes, axis=0)
    adopted, rejected, _ = softmax(reason / 2) @ outcomes
    # Near 1 if the question is why something was done, and near -1 if it is why it was not.
    # Whoever proposed the option gives the gains in the first case, and the costs in the second.
    done = (adopted - rejected) / (adopted + rejected)
    same_author = _alike([quote.author for quote in quotes])
    same_post = _alike([quote.post for quote in quotes])
    others, places = 1 - np.eye(len(quotes)), np.arange(len(quotes))

    def beside(mark: np.ndarray, step: int) -> np.ndarray:
        """The mark of the neighbour in its post, or its own if it has none."""
        neighbours = np.clip(places + step, 0, len(places) - 1)
        return np.where(same_post[places, neighbours], mark[neighbours], mark)

    columns = {
        "reason_share": of_reason,
        "choice_share": of_choice,
        "log_reason_share": np.log(of_reason + 1e-9),
        "log_against_share": np.log(of_against + 1e-9),
        "window_reason": np.repeat([np.logaddexp.reduce(own.reason) for own in marks], sizes),
        "thread_against": np.full(len(quotes), np.logaddexp.reduce(against)),
        "far_from_reason": np.log1p(abs(places - reason.argmax())),
        "reason_before": beside(reason, -1),
        "against_before": beside(against, -1),
        "against_after": beside(against, 1),
    }
    for name, same in (("author", same_author), ("post", same_post)):
        columns |= {
            f"{name}_reasons": (same * others) @ of_reason / (1.05 - of_reason),
            f"{name}_against": (same * others) @ of_against,
            f"{name}_proposes": same @ of_choice,
            f"{name}_proposes_done": (same @ of_choice - 0.5) * done,
            f"{name}_opens_done": (same[0] - 0.5) * done,
        }
    return [a | b for a, b in zip(own_signs(quotes, marks), _rows(columns), strict=True)]


def _joined(marks: Sequence[Marks], name: str) -> np.ndarray:
    return np.concatenate([getattr(window, name) for window in marks], dtype=float)


def _alike(names: Sequence[str]) -> np.ndarray:
    return np.asarray(np.equal.outer(np.array(names), np.array(names)))


def _rows(columns: dict[str, np.ndarray]) -> list[Signs]:
    table = np.column_stack(list(columns.values())).astype(float)
    return [dict(zip(columns, row, strict=True)) for row in table.tolist()]
