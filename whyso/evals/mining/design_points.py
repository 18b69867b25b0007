"""`whyso eval design-points`: which paragraphs of a pull request raise a point of design."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from whyso.errors import SourceError, needing_extra
from whyso.evals.evaluation import CaseSet, Evaluation, Trial
from whyso.evals.figures import Figure, Report, figure_of, resamples
from whyso.evals.mining.presplit_threads import Comment, thread_of
from whyso.evals.runner import Runner
from whyso.miner.card import miner_version
from whyso.miner.loading import open_miner, trained_folder
from whyso.miner.miner import Miner

with needing_extra("baselines"):
    from sklearn import naive_bayes
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics import roc_auc_score

Scores = NDArray[np.float64]

_MEMBERS = {"Owner", "Member", "Collaborator"}
_KEYWORDS = [re.compile(rf"\b{w}\b", re.I) for w in ("should", "how", "what", "why", "can", "may")]
_RESAMPLES = 300


class Paragraph(BaseModel):
    """The set's tags for members and invitations are not read, because they give the label away."""

    project: str
    pr: int
    comment: int
    paragraph: int
    author: str
    author_badge: str = ""
    text: str
    design: bool


# One case: the paragraphs of a pull request. A system gives each of them a score.
Pull = Sequence[Paragraph]


def evaluation(runner: Runner) -> Evaluation:
    rows = runner.data.rows("design-points/paragraphs.jsonl", Paragraph)
    rows.sort(key=lambda row: (row.project, row.pr, row.comment, row.paragraph))
    pulls = [list(own) for _, own in groupby(rows, lambda row: (row.project, row.pr))]
    if len({row.project for row in rows}) < 2:
        raise SourceError(
            "design points are scored across projects, so the data needs at least two"
        )
    folder, forest = trained_folder(runner.settings), _forest_scores(pulls)
    cases = CaseSet[Pull, Sequence[float]](
        pulls,
        systems={
            "forest": lambda pull: forest[pull[0].project, pull[0].pr],
            "miner": partial(_design_chances, open_miner(folder, runner.reporter)),
            "word_count": lambda pull: [len(row.text.split()) for row in pull],
        },
        scorers=[_auc_by_project],
        task="Scoring the pull requests",
        size=len,
    )
    return Evaluation(
        name="design-points",
        split="across projects",
        unit="paragraphs",
        sets=[cases],
        tested={"miner": miner_version(folder)},
        finish=_by_project,
    )


def _auc_by_project(trials: Sequence[Trial[Pull, Sequence[float]]]) -> dict[str, Figure]:
    """The area under the ROC curve in each project, and its mean. Pull requests are drawn whole."""
    rows = [row for trial in trials for row in trial.case]
    projects, labels = np.array([r.project for r in rows]), np.array([r.design for r in rows])
    scores = np.concatenate([trial.output for trial in trials])
    places = np.split(np.arange(len(rows)), np.cumsum([len(trial.case) for trial in trials])[:-1])
    draws = [np.concatenate([places[i] for i in d]) for d in resamples(len(trials))[:_RESAMPLES]]
    aucs = {}
    for project in sorted({row.project for row in rows}):
        parts = (draw[projects[draw] == project] for draw in draws)
        aucs[project] = np.array([_auc(labels[part], scores[part]) for part in parts])
    mean = {"mean AUC": np.mean(list(aucs.values()), axis=0)}
    return {name: figure_of(values) for name, values in (mean | aucs).items()}


def _by_project(report: Report) -> Report:
    """This report lists the systems under each project, where others list figures under systems."""
    systems = report.systems
    turned = {key: {name: own[key] for name, own in systems.items()} for key in systems["miner"]}
    return report.model_copy(update={"systems": turned})


def _forest_scores(pulls: Sequence[Pull]) -> dict[tuple[str, int], list[float]]:
    """By project and number, a pull request's scores from a forest that never saw its project."""
    rows = [row for pull in pulls for row in pull]
    projects, labels = np.array([r.project for r in rows]), np.array([r.design for r in rows])
    members = {(row.project, row.author) for row in rows if row.author_badge in _MEMBERS}
    features = np.array([row for pull in pulls for row in features_of(pull, members)])
    texts = np.array([row.text for row in rows], dtype=object)
    scores = np.zeros(len(rows))
    for project in sorted(set(projects)):
        scores[projects == project] = _forest(features, texts, labels, projects == project)
    by_pull = defaultdict(list)
    for row, score in zip(rows, scores.tolist(), strict=True):
        by_pull[row.project, row.pr].append(score)
    return by_pull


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
    """Scores the `held` paragraphs with a forest that is trained on the others.

    Four classifiers of the words give the forest four more features. Each half of the training
    paragraphs gets them from classifiers that learnt from the other half, so they are not too good.
    """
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
