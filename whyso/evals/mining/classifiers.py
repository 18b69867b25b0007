"""Classic classifiers of design sentences: DRMiner's baselines, and its features' ablation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyso.errors import needing_extra
from whyso.evals.labelled import Case
from whyso.miner.discussion import Discussion
from whyso.miner.features import PUBLISHED_GROUPS, sentence_features
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.records import Quote
from whyso.text.words import without_urls

with needing_extra("baselines"):
    from sklearn import ensemble, linear_model, metrics, pipeline, preprocessing, tree
    from sklearn.feature_extraction.text import TfidfVectorizer
    from xgboost import XGBClassifier

# A finder gives the sentences of a case's thread that are about design.
Finder = Callable[[Case], list[Quote]]

_MOST_WORDS = 5000


def tf_idf_finders(
    train: Sequence[Case], dev: Sequence[Case], reporter: Reporter
) -> dict[str, Finder]:
    """Classifiers over word weights, with default settings and a threshold chosen on dev."""
    classifiers = {
        "random forest": ensemble.RandomForestClassifier(n_jobs=-1, random_state=0),
        "decision tree": tree.DecisionTreeClassifier(random_state=0),
        "gradient boosting": ensemble.GradientBoostingClassifier(random_state=0),
        "AdaBoost": ensemble.AdaBoostClassifier(random_state=0),
        "XGBoost": XGBClassifier(random_state=0),
    }
    words = TfidfVectorizer(max_features=_MOST_WORDS, sublinear_tf=True)
    words.fit(text for case in train for text in _texts(Discussion(case.thread)))
    finders = {}
    for done, (name, classifier) in enumerate(classifiers.items(), 1):
        finders[f"TF-IDF, {name}"] = _fitted(
            classifier, lambda discussions: words.transform(_texts(*discussions)), train, dev
        )
        reporter.step("Fitting the classic classifiers", done, len(classifiers))
    return finders


def ablated_finders(
    train: Sequence[Case], dev: Sequence[Case], embedder: Embedder, reporter: Reporter
) -> dict[str, Finder]:
    """A linear layer over a frozen encoder and the 29 features, less one group at a time."""
    vectors: dict[str, NDArray[np.float32]] = {}

    def finder(groups: Sequence[str]) -> Finder:
        columns = [column for group in groups for column in PUBLISHED_GROUPS[group]]

        def table(discussions: Sequence[Discussion]) -> NDArray[np.float32]:
            texts = _texts(*discussions)
            if new := list(set(texts) - vectors.keys()):
                vectors.update(zip(new, embedder.embed(new), strict=True))
            features = np.vstack([sentence_features(each) for each in discussions])
            return np.hstack([[vectors[text] for text in texts], features[:, columns]])

        layer = linear_model.LogisticRegression(C=0.01, max_iter=300)
        return _fitted(
            pipeline.make_pipeline(preprocessing.StandardScaler(), layer), table, train, dev
        )

    kept = {
        "all 29 features": list(PUBLISHED_GROUPS),
        **{f"without {g}": [k for k in PUBLISHED_GROUPS if k != g] for g in PUBLISHED_GROUPS},
        "the encoder alone": [],
    }
    finders = {}
    for done, (name, groups) in enumerate(kept.items(), 1):
        finders[name] = finder(groups)
        reporter.step("Leaving out feature groups", done, len(kept))
    return finders


def _fitted(
    classifier: Any,
    table: Callable[[Sequence[Discussion]], Any],
    train: Sequence[Case],
    dev: Sequence[Case],
) -> Finder:
    def examples(cases: Sequence[Case]) -> tuple[Any, list[bool]]:
        threads = [(case.design_ids(), Discussion(case.labelled_part())) for case in cases]
        labels = [s.quote.id in design for design, own in threads for s in own.sentences]
        return table([discussion for _, discussion in threads]), labels

    classifier.fit(*examples(train))
    rows, labels = examples(dev)
    precision, recall, thresholds = metrics.precision_recall_curve(
        labels, classifier.predict_proba(rows)[:, 1]
    )
    threshold = thresholds[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])]

    def find(case: Case) -> list[Quote]:
        if not (discussion := Discussion(case.thread)).sentences:
            return []
        chances = classifier.predict_proba(table([discussion]))[:, 1]
        return [discussion.sentences[i].quote for i in np.flatnonzero(chances >= threshold)]

    return find


def _texts(*discussions: Discussion) -> list[str]:
    return [without_urls(s.quote.text) for each in discussions for s in each.sentences]
