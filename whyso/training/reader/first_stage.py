"""Fits what comes before the network: the choice of the windows that it reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log

from whyso.evals.questions import QuestionedThread
from whyso.reader.selection import Prospect
from whyso.text.words import words
from whyso.training.linear import fit_choices
from whyso.training.questions import Asked

_COMMON = 150  # sentences; a rarer word's weight would be mostly chance
_SMOOTHING = 20


def fit_windows(found: Iterable[tuple[Asked, Sequence[Prospect]]]) -> dict[str, float]:
    return fit_choices(
        [(features, asked.is_answered_in(window)) for window, features in prospects]
        for asked, prospects in found
    )


def reason_words(rows: Sequence[QuestionedThread]) -> dict[str, float]:
    """For each common word that all the projects use, its log odds of standing in a reason."""
    everywhere, in_reasons = Counter[str](), Counter[str]()
    corpora = defaultdict(set)
    for row in rows:
        reasons = {index for question in row.questions for index in question.reasons}
        for index, sentence in enumerate(row.sentences if reasons else ()):
            said = set(words(sentence.text))
            everywhere.update(said)
            in_reasons.update(said if index in reasons else ())
            for word in said:
                corpora[word].add(row.corpus)
    usual = in_reasons.total() / max(everywhere.total(), 1)
    projects = len({row.corpus for row in rows})
    return {
        word: round(log((in_reasons[word] + _SMOOTHING) / (count * usual + _SMOOTHING)), 2)
        for word, count in sorted(everywhere.items())
        if count >= _COMMON and len(corpora[word]) == projects and word.isalpha()
    }
