"""Fits the weights of phrases that the reader's first stage goes by."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from whyso.evals.questions import QuestionedThread
from whyso.reader.card import Wording
from whyso.reader.phrases import phrases_in
from whyso.training.linear import fit_sparse, sparse_table
from whyso.training.reader.own_labels import OwnQuestion

_PROJECTS = 3  # corpora that must use a phrase, so that it is no project's own
_LEAST_WEIGHT = 0.03


class _Texts:
    """Texts with a yes or a no, each from a corpus."""

    def __init__(self, texts: Iterable[tuple[str, str, bool]], uses: int, penalty: float) -> None:
        """A phrase with fewer `uses` gets no weight, which would be mostly chance."""
        rows = [(corpus, phrases_in(text), yes) for corpus, text, yes in texts]
        counts, users = Counter[str](), defaultdict(set)
        for corpus, phrases, _ in rows:
            counts.update(phrases.keys())
            for phrase in phrases:
                users[phrase].add(corpus)
        self._corpora = np.array([corpus for corpus, _, _ in rows])
        projects = min(_PROJECTS, len(set(self._corpora)))
        self._names = sorted(p for p in counts if counts[p] >= uses and len(users[p]) >= projects)
        self._truth, self._penalty = np.eye(2)[[int(yes) for _, _, yes in rows]], penalty
        if self._names:
            self._table = sparse_table([phrases for _, phrases, _ in rows], self._names)

    def weights(self, without: str) -> dict[str, float]:
        if not self._names:
            return {}
        worth = (self._corpora != without).astype(float)
        no, yes = fit_sparse(self._table, self._truth, worth, self._penalty).T
        weights = zip(self._names, (yes - no).round(2).tolist(), strict=True)
        return {name: weight for name, weight in weights if abs(weight) >= _LEAST_WEIGHT}


class WordingLessons:
    def __init__(self, rows: Sequence[QuestionedThread], own: Iterable[OwnQuestion]) -> None:
        sentences, sides, questions = [], [], []
        for row in (row for row in rows if row.questions):
            texts = [sentence.text for sentence in row.sentences]
            reasons = {index for question in row.questions for index in question.reasons}
            sentences += [(row.corpus, text, at in reasons) for at, text in enumerate(texts)]
            for asked in (question for question in row.questions if question.outcome != "open"):
                lost = asked.outcome == "rejected"
                sides += [(row.corpus, texts[index], lost) for index in asked.reasons]
                sides += [(row.corpus, texts[index], not lost) for index in asked.against]
                questions += [(row.corpus, form, lost) for form in (asked.short, asked.long)]
        questions += [
            (asked.corpus, form, asked.outcome == "rejected")
            for asked in own
            if asked.outcome in ("adopted", "rejected")
            for form in dict.fromkeys(asked.forms)
        ]
        self._reason = _Texts(sentences, uses=40, penalty=8)
        self._objection = _Texts(sides, uses=10, penalty=6)
        self._refusal = _Texts(questions, uses=8, penalty=1)

    def fit(self, without: str = "") -> Wording:
        """Without a corpus, they are as right about it as they will be about a user's project."""
        return Wording(
            reason=self._reason.weights(without),
            objection=self._objection.weights(without),
            refusal=self._refusal.weights(without),
        )
