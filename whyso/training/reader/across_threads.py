"""Later lessons: the reason among the windows that the first stage really brings from a corpus."""

from collections.abc import Sequence

from whyso.reader.windows import Window, windows_of
from whyso.training.reader.corpora import Asked
from whyso.training.reader.lessons import Example
from whyso.training.reader.within_threads import by_shared_words, holding

_RIVALS = 12
_LABELLED = 130  # sentences at the start of a thread; nobody said that later ones are no reason


def example_across_threads(asked: Asked, brought: Sequence[Window]) -> Example:
    """`brought` are the windows that would be read for the question, the likeliest first."""
    keys = frozenset(thread.key for thread in asked.threads)
    example = Example(
        forms=asked.forms,
        threads=keys,
        reasons=asked.reasons,
        choice=None if asked.choice is None else frozenset(asked.choice),
        against=frozenset(asked.against),
        outcome=asked.outcome,
        false_premise=asked.kind == "false-premise",
        is_blind=asked.kind == "blind",
    )
    own = [window for thread in asked.threads for window in windows_of(thread)]
    example.right = holding(asked.reasons, own)
    labelled = {quote.id for t in asked.threads for quote in t.sentences()[:_LABELLED]}
    wrong = [window for window in brought if not asked.is_answered_in(window)]
    near = [w for w in wrong if w.thread.key in keys and w.quotes[0].id in labelled]
    others = [window for window in wrong if window.thread.key not in keys][:_RIVALS]
    if asked.kind == "unexplained":  # Another thread may explain it, so none is taught as wrong.
        near = near or by_shared_words(asked.question, own[:_RIVALS])
        example.wrong = [near, near]
    elif asked.reasons:
        marked = holding([*(asked.choice or ()), *asked.against], own)
        marked = [window for window in marked if window not in example.right]
        example.wrong = [marked[:1] + near or others, others, others]
    else:
        example.wrong = [wrong[:_RIVALS]] * 3
    return example
