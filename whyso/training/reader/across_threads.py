"""Later lessons: the reason among the windows that the first stage really brings from a corpus."""

from whyso.reader.windows import Window, windows_of
from whyso.training.questions import LABELLED_SENTENCES, Asked
from whyso.training.reader.lessons import Example
from whyso.training.reader.within_threads import by_shared_words, holding

_RIVALS = 12


def example_across_threads(asked: Asked) -> Example:
    keys = frozenset(thread.key for thread in asked.threads)
    example = Example(
        forms=asked.forms,
        threads=keys,
        reasons=list(asked.reasons),
        choice=None if asked.choice is None else frozenset(asked.choice),
        against=frozenset(asked.against),
        outcome=asked.outcome,
        false_premise=asked.kind == "false-premise",
        doubtful=frozenset(asked.doubtful),
        leans=dict(asked.leans),
        is_blind=asked.kind == "blind",
    )
    own = [window for thread in asked.threads for window in windows_of(thread)]
    example.right = holding(asked.reasons, own)
    labelled = {quote.id for t in asked.threads for quote in t.sentences()[:LABELLED_SENTENCES]}
    wrong = [window for window, *_ in asked.brought if not asked.is_answered_in(window)]
    near = [w for w in wrong if w.thread.key in keys and w.quotes[0].id in labelled]
    others = [window for window in wrong if window.thread.key not in keys][:_RIVALS]
    if mistakes := _mistaken_windows(asked):
        example.wrong = [mistakes] * 3
    elif asked.kind == "unexplained":  # Another thread may explain it, so none is taught as wrong.
        near = near or by_shared_words(asked.question, own[:_RIVALS])
        example.wrong = [near, near]
    elif asked.reasons:
        marked = holding([*(asked.choice or ()), *asked.against], own)
        marked = [window for window in marked if window not in example.right]
        example.wrong = [marked[:1] + near or others, others, others]
    else:
        example.wrong = [wrong[:_RIVALS]] * 3
    return example


def _mistaken_windows(asked: Asked) -> list[Window]:
    threads = {thread.key: thread for thread, _ in asked.mistakes}
    windows = [window for thread in threads.values() for window in windows_of(thread)]
    return holding([id for _, id in asked.mistakes], windows)
