"""`whyso train --ranking`: the reranker and the weights of search, from the training questions.

The reranker learns from three quarters of the training threads. The weights that use its scores
are fitted on the other quarter, where those scores are as noisy as they will be in use.
"""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from whyso.agents.extractor import Extractor, confidence_features
from whyso.agents.mining import Mining
from whyso.agents.reasons import read_for_reasons
from whyso.evals.answers import threshold_for
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import Case, DataFolder, Question
from whyso.models.encoders import Reranker
from whyso.progress import Reporter
from whyso.retrieval.keywords import read_passages
from whyso.retrieval.passages import passages_of
from whyso.retrieval.ranking import (
    RERANKER_ADAPTER,
    SHIPPED_RANKING,
    Features,
    shipped_ranking,
    weigh,
)
from whyso.retrieval.search import Hit, open_search
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.text.words import stems, without_urls
from whyso.training.linear import Choice, fit_choices, fit_yes_or_no
from whyso.training.reranker import Contest, train_reranker

Item = TypeVar("Item")

_THREAD_FEATURES = ("shortlist", "logit", "second_logit", "names", "open", "pull")
_WRONG_PASSAGES = 4
_WRONG_SENTENCES = 5


@dataclass(eq=False)
class Example:
    question: Question
    case: Case
    extractor: Extractor
    thread: int
    unseen: set[int]  # the dev and test threads, which are never trained on, even as wrong answers

    def choice(self, hits: Sequence[Hit]) -> Choice:
        return [(h.features, h.thread == self.thread) for h in hits if h.thread not in self.unseen]


def train_ranking(
    data: DataFolder, out: Path, settings: Settings, seed: int, reporter: Reporter
) -> None:
    def counted(task: str, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            yield item
            reporter.step(task, done, len(items))

    extractors = _extractors(data, settings, reporter)
    examples = _examples(data, extractors)
    ranking = shipped_ranking()

    def adopt(**weights: object) -> None:
        nonlocal ranking
        ranking = ranking.model_copy(update=weights)
        for extractor in extractors.values():
            extractor.search.ranking = ranking

    shortlists = [
        e.extractor.search.shortlist(e.question.question) for e in counted("Searching", examples)
    ]
    choices = [example.choice(hits) for example, hits in zip(examples, shortlists, strict=True)]
    adopt(shortlist=fit_choices(choices, list(choices[0][0][0])))

    held = [e for e in examples if zlib.crc32(e.case.thread.key.encode()) % 4 == 0]
    shuffler = random.Random(seed)
    contests = [
        contest
        for example, hits in zip(examples, shortlists, strict=True)
        if example not in held
        for contest in _contests(example, hits, shuffler)
    ]
    train_reranker(contests, out / RERANKER_ADAPTER.name, seed, reporter)
    reranker = Reranker(settings.cache, reporter, out / RERANKER_ADAPTER.name)
    for extractor in extractors.values():
        extractor.search.reranker = reranker

    found = [
        e.extractor.search.threads(e.question.question, [e.thread])
        for e in counted("Reranking", held)
    ]
    choices = [example.choice(hits) for example, hits in zip(held, found, strict=True)]
    adopt(threads=fit_choices(choices, _THREAD_FEATURES))
    choices = [
        _reason_choice(*both) for both in counted("Reading", [*zip(held, found, strict=True)])
    ]
    adopt(reasons=fit_choices(choices, list(choices[0][0][0])))
    adopt(
        confidence=fit_yes_or_no(
            [x for both in zip(held, found, strict=True) for x in _with_and_without(*both)]
        )
    )

    confidences = []
    for question in counted(
        "Choosing the threshold", [q for q in data.questions("dev") if q.thread]
    ):
        confidences.append(extractors[question.corpus].find(question.question).confidence)
    adopt(threshold=round(threshold_for(confidences) - 0.001, 3))
    (out / SHIPPED_RANKING.name).write_text(ranking.model_dump_json(indent=2) + "\n", "utf-8")


def _extractors(data: DataFolder, settings: Settings, reporter: Reporter) -> dict[str, Extractor]:
    extractors = {}
    for corpus in sorted({q.corpus for q in data.questions("train") + data.questions("dev")}):
        store = Store(corpus_settings(data, corpus, settings, reporter).home)
        search = open_search(store, settings.cache, reporter)
        extractors[corpus] = Extractor(search, Mining(store, settings.miner, reporter))
    return extractors


def _examples(data: DataFolder, extractors: dict[str, Extractor]) -> list[Example]:
    cases = {(case.label.corpus, case.thread.key): case for case in data.cases("train")}
    kept_out = [label.thread for split in ("dev", "test") for label in data.labels(split)]
    unseen = {
        c: {id for key in kept_out for id in r.store.find(key)} for c, r in extractors.items()
    }
    return [
        Example(
            question,
            cases[question.corpus, question.thread],
            extractors[question.corpus],
            extractors[question.corpus].store.find_one(question.thread),
            unseen[question.corpus],
        )
        for question in data.questions("train")
        if question.thread
    ]


def _contests(example: Example, hits: list[Hit], shuffler: random.Random) -> Iterator[Contest]:
    """One among passages, against the nearest wrong threads; one among the thread's sentences."""
    question, thread = example.question.question, example.case.thread
    evidence, asked = example.case.quote_ids(example.question.evidence), stems(question)
    right = [p for p in passages_of(thread) if any(q.id in evidence for q in p.quotes(thread))]
    rivals = [hit for hit in hits if hit.thread not in {example.thread, *example.unseen}][:8]
    if not right or not rivals:
        return
    ids = [hit.passage_ids[0] for hit in shuffler.sample(rivals, min(_WRONG_PASSAGES, len(rivals)))]
    wrong = [
        passage.titled() for _, passage in read_passages(example.extractor.store.db, ids).values()
    ]
    yield Contest(question, max(right, key=lambda p: len(asked & stems(p.text))).titled(), wrong)

    quotes = [quote for quote in thread.sentences() if quote.id in example.case.overlaps]
    others = [quote for quote in quotes if quote.id not in evidence]
    others.sort(key=lambda quote: -len(asked & stems(quote.text)) - 2 * shuffler.random())
    if others:
        reason = shuffler.choice([quote for quote in quotes if quote.id in evidence])
        texts = [without_urls(quote.text) for quote in others[:_WRONG_SENTENCES]]
        yield Contest(question, without_urls(reason.text), texts)


def _reason_choice(example: Example, hits: list[Hit]) -> Choice:
    extractor, evidence = example.extractor, example.case.quote_ids(example.question.evidence)
    hit = next(hit for hit in hits if hit.thread == example.thread)
    mined = extractor.mining.mined(example.thread)
    reading = read_for_reasons(extractor.search, example.question.question, hit, mined)
    return [(reason.features, reason.quote.id in evidence) for reason in reading.reasons]


def _with_and_without(example: Example, hits: list[Hit]) -> Iterator[tuple[Features, bool]]:
    """Hiding its thread makes a question that has no answer on record."""
    weights = example.extractor.search.ranking.threads
    seen = [hit for hit in hits if hit.thread not in example.unseen]
    wrong = [hit for hit in seen if hit.thread != example.thread]
    # Each side gives the hit that would lead, or the fit learns how they were picked.
    for answerable, among in ((True, seen), (False, wrong)):
        if among:
            best = max(among, key=lambda hit: weigh(weights, hit.features))
            yield confidence_features(best), answerable
