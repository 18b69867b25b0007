"""`whyso eval design-points`: which paragraphs of a pull request raise a point of design."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from whyso.errors import SourceError, needing_extra
from whyso.evals.figures import Report, figure_of, resamples
from whyso.evals.labelled import DataFolder
from whyso.evals.mining.outside import Comment, thread_of
from whyso.miner.card import SHIPPED, miner_version
from whyso.miner.loading import open_miner
from whyso.miner.miner import Miner
from whyso.progress import Reporter
from whyso.settings import Settings

with needing_extra("baselines"):
    from sklearn import naive_bayes
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics import roc_auc_score

Scores = NDArray[np.float64]

_MEMBERS = {"Owner", "Member", "Collaborator"}
_KEYWORDS = [re.compile(rf"\b{w}\b", re.I) for w in ("should", "how", "what", "why", "can", "may")]
_WORD_COUNT = 6  # its column
_RESAMPLES = 300


class Paragraph(BaseModel):
    """The set's own tags of members and invitations are not read: only positives have them."""

    project: str
    pr: int
    comment: int
    paragraph: int
    author: str
    author_badge: str = ""
    text: str
    design: bool


def evaluate(data: DataFolder, settings: Settings, reporter: Reporter) -> Report:
    rows = data.rows("design-points/paragraphs.jsonl", Paragraph)
    rows.sort(key=lambda row: (row.project, row.pr, row.comment, row.paragraph))
    pulls = [list(own) for _, own in groupby(rows, lambda row: (row.project, row.pr))]
    projects, labels = np.array([r.project for r in rows]), np.array([r.design for r in rows])
    if len(set(projects)) < 2:
        raise SourceError(
            "design points are scored across projects, so the data needs at least two"
        )
    members = {(row.project, row.author) for row in rows if row.author_badge in _MEMBERS}
    features = np.array([row for pull in pulls for row in features_of(pull, members)])
    texts = np.array([row.text for row in rows], dtype=object)
    forest = np.zeros(len(rows))
    for project in sorted(set(projects)):
        forest[projects == project] = _forest(features, texts, labels, projects == project)
    miner, mined = open_miner(settings.miner or SHIPPED, reporter), []
    for done, pull in enumerate(pulls, 1):
        mined += _design_chances(miner, pull)
        reporter.step("Mining the pull requests", done, len(pulls))
    scores = {"forest": forest, "miner": np.array(mined), "word_count": features[:, _WORD_COUNT]}

    places = np.split(np.arange(len(rows)), np.cumsum([len(pull) for pull in pulls])[:-1])
    draws = [np.concatenate([places[i] for i in d]) for d in resamples(len(pulls))[:_RESAMPLES]]

    def auc(own: Scores, among: set[str]) -> Scores:
        """On each draw of whole pull requests, the mean over these projects."""
        parts = [[d[projects[d] == project] for project in sorted(among)] for d in draws]
        return np.array([np.mean([_auc(labels[p], own[p]) for p in each]) for each in parts])

    groups = {"mean AUC": set(projects)} | {str(p): {p} for p in sorted(set(projects))}
    return Report(
        split="across projects",
        items=len(rows),
        unit="paragraphs",
        systems={
            group: {name: figure_of(auc(own, among)) for name, own in scores.items()}
            for group, among in groups.items()
        },
        run={"miner": miner_version(settings.miner or SHIPPED)},
    )


def features_of(pull: Sequence[Paragraph], members: set[tuple[str, str]]) -> Iterator[list[float]]:
    """The 15 features of process, position and text."""
    sizes = Counter(row.comment for row in pull)
    comments_by = Counter(author for author, _ in {(row.author, row.comment) for row in pull})
    mentioned: set[str] = set()
    invited: dict[str, bool] = {}
    for index, row in enumerate(pull):
        invited.setdefault(row.author, row.author.lower() in mentioned)
        mentioned.update(re.findall(r"@([\w-]+)", row.text.lower()))
        yield [
            (row.project, row.author) in members,
            invited[row.author],
            row.author == pull[0].author,
            comments_by[row.author],
            index / len(pull),
            row.paragraph / sizes[row.comment],
            len(row.text.split()),
            bool(re.search(r"\b[A-Z]{2,}\b", row.text)),
            *(bool(keyword.search(row.text)) for keyword in _KEYWORDS),
            row.text.count("?"),
        ]


def _forest(
    features: Scores, texts: NDArray[Any], labels: NDArray[np.bool_], held: NDArray[np.bool_]
) -> Scores:
    """Trained on the other projects. Each half of those has its content scored by the other's."""
    bags = CountVectorizer().fit(texts[~held]).transform(texts)
    halves = np.array_split(np.random.default_rng(0).permutation(np.flatnonzero(~held)), 2)
    models = [
        naive_bayes.BernoulliNB(),
        naive_bayes.MultinomialNB(),
        naive_bayes.ComplementNB(),
        RandomForestClassifier(n_jobs=-1, random_state=0),
    ]
    content = np.zeros((len(labels), len(models)))
    for column, model in enumerate(models):
        for taught, scored in (halves, halves[::-1]):
            chances = model.fit(bags[taught], labels[taught]).predict_proba(bags)[:, -1]
            content[scored, column] = chances[scored]
            content[held, column] += chances[held] / 2
    table = np.hstack([features, content])
    forest = RandomForestClassifier(300, max_depth=10, n_jobs=-1, random_state=0)
    return np.asarray(forest.fit(table[~held], labels[~held]).predict_proba(table[held])[:, -1])


def _design_chances(miner: Miner[Any, Any], pull: Sequence[Paragraph]) -> list[float]:
    """For each paragraph, the chance that any of its sentences is about design."""
    comments: dict[tuple[int, str], list[str]] = defaultdict(list)
    for row in pull:
        comments[row.comment, row.author].append(row.text)
    listed = [Comment(author, texts) for (_, author), texts in comments.items()]
    thread, pieces = thread_of(f"#{pull[0].pr}", listed, kind="pull")
    chances = {quote.id: chance for quote, chance in miner.design_chances(thread).items()}
    return [1 - float(np.prod([1 - chances[id] for id in ids])) for ids in pieces]


def _auc(labels: NDArray[np.bool_], scores: Scores) -> float:
    return float(roc_auc_score(labels, scores)) if 0 < labels.sum() < len(labels) else np.nan
