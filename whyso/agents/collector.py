"""The Collector: what this thread, the project's other threads and the web say on the decision.

The web is searched once, before any aspect is named. Aspects are drawn from the threads, so a
search for one could tell a search engine what a thread says.
"""

from dataclasses import replace

import numpy as np

from whyso.agents import prompts
from whyso.agents.branch import Branch, Sided
from whyso.agents.brief import Brief
from whyso.agents.run import Run
from whyso.agents.stated_sides import record_behind, stated_in
from whyso.reader.numbering import one_line
from whyso.records import Nearness, Quote, Thread, WebPassage
from whyso.text.words import keywords_of, without_urls

_PASSAGES_AN_ASPECT = 10
_PASSAGES_TO_QUOTE_FROM, _PASSAGES_TO_WRITE_FROM = 8, 24
_MOST_KEYWORDS, _LONGEST_PHRASE, _LONGEST_TOPIC = 8, 120, 600
_RELEVANT = 0.35  # the least cosine at which a passage of another thread serves as background


def search_by_keywords(run: Run, brief: Brief) -> list[WebPassage]:
    subject = " ".join(keywords_of(brief.asked)[:_MOST_KEYWORDS])
    phrases = [f"{subject} trade-offs", f"{subject} advantages", f"{subject} problems"]
    return run.search_web(phrases, brief.asked, _PASSAGES_TO_QUOTE_FROM, brief.avoid)


def search_by_written_phrases(run: Run, brief: Brief) -> list[WebPassage]:
    written = run.chat.fill(prompts.Phrases, prompts.search_phrases(brief.asked)).phrases
    tidied = (" ".join(phrase.split())[:_LONGEST_PHRASE] for phrase in written)
    phrases = list(dict.fromkeys(filter(None, tidied)))[: prompts.MOST_PHRASES]
    return run.search_web(phrases, brief.asked, _PASSAGES_TO_WRITE_FROM, brief.avoid)


def quote(run: Run, branch: Branch) -> Branch:
    """The arguments were gathered to name the aspects, so a branch only takes its own."""
    return replace(branch, evidence=[each.evidence for each in branch.sided])


def write(run: Run, branch: Branch) -> Branch:
    """The branch with the quotes and web passages that are nearest to its aspect."""
    brief, limit = branch.brief, _limit(run)
    aspect = f"{branch.aspect}: {branch.definition}"
    quotes, threads = from_the_record(run, brief, f"{brief.asked} {aspect}", limit // 3)
    # A decision that is in no tracker has only the web for background.
    pages = _nearest_pages(run, brief, aspect)[: (limit + 1) // 2 if quotes else limit]
    return replace(branch, evidence=[*quotes, *pages], threads=threads)


def gains_and_costs(run: Run, brief: Brief) -> list[Sided]:
    """The sentences that surely give a gain or a cost: the record's, then the web's."""
    kit, question, answer, thread = run.kit, brief.asked, brief.answer, brief.thread
    if answer is None:  # The store may still hold a decision that the user has described.
        question = one_line(f"Why {brief.decision} {brief.problem}", _LONGEST_TOPIC)
        if kit.search.store.coverage().threads:
            answer, thread = kit.extractor.answer(kit.extractor.find(question))
    found = []
    if answer and thread is not None:
        weighed = kit.sides.weigh(question, answer, thread)
        found += [Sided(each.quote, each.side, each.chance, each.struck) for each in weighed]
        if record := record_behind(answer, question):
            found = [*_stated(record, question), *_outside(record, found)]
    if brief.pages:
        sides = kit.sides.weigh_texts(question, [page.text for page in brief.pages])
        for page, (side, chance) in zip(brief.pages, sides, strict=True):
            found += [Sided(page, side, chance)] if side else []
    return found


def _stated(record: Thread, question: str) -> list[Sided]:
    asked = (each for each in stated_in(record, question) if each.is_asked)
    return [Sided(each.argument.quotes[0], each.side, chance=1) for each in asked]


def _outside(record: Thread, guessed: list[Sided]) -> list[Sided]:
    """A record's headings leave nothing in it to guess."""
    own = set(record.sentences())
    return [each for each in guessed if each.evidence not in own]


def from_the_record(
    run: Run, brief: Brief, topic: str, other_threads: int
) -> tuple[list[Quote], list[Thread]]:
    """The reader's quotes and the passages nearest to a topic, in order, and their threads.

    Most of the passages are from the answer's own thread, and each other thread gives one.
    """
    answer, search = brief.answer, run.extractor.search
    if answer is None or brief.thread is None:
        return [], []
    wanted = {quote.id for quote in (*answer.quotes(), *answer.context.values())}
    threads = {thread.key: thread for thread in answer.threads}
    hits = {hit.thread: hit for hit in search.shortlist(topic, including=[brief.thread])}
    if own := hits.pop(brief.thread, None):
        passages = list(own.passages.values())[: _limit(run) - other_threads]
        wanted |= _sentences_in(answer.threads[0], passages)
    for hit in list(hits.values())[:other_threads]:
        nearest = next(iter(hit.passages.values()))
        if nearest.cosine >= _RELEVANT:
            thread = search.store.thread(hit.thread)
            wanted |= _sentences_in(threads.setdefault(thread.key, thread), [nearest])
    said = {key: [q for q in t.sentences() if q.id in wanted] for key, t in threads.items()}
    return [q for own in said.values() for q in own], [threads[key] for key in said if said[key]]


def _sentences_in(thread: Thread, passages: list[Nearness]) -> set[str]:
    """The ids of the quotes that these passages are made of."""
    return {
        thread.quote(post, span).id
        for passage in passages
        # A sync may have added the post since the thread was read.
        for post in thread.posts[passage.post : passage.post + 1]
        for span in post.sentences
        if passage.span[0] <= span[0] < passage.span[1]
    }


def _nearest_pages(run: Run, brief: Brief, topic: str) -> list[WebPassage]:
    if not brief.pages:
        return []
    texts = [topic, *(without_urls(page.text) for page in brief.pages)]
    vectors = run.kit.search.embedder.embed(texts)
    return [brief.pages[index] for index in np.argsort(-(vectors[1:] @ vectors[0]))]


def _limit(run: Run) -> int:
    return run.kit.settings.passages or _PASSAGES_AN_ASPECT
