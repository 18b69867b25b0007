"""Broad questions, such as "why was CMake added?", ask where a thing began or ended.

Dozens of later fixes fit their few words as well as the thread that proposed it, so fit alone
cannot rank them.
"""

import re
from dataclasses import replace
from math import log1p

from whyso.agents.reasons import asked_about, asks_why_not
from whyso.records import Thread
from whyso.retrieval import keywords, lineage
from whyso.retrieval.search import Hit, Search
from whyso.text.words import keywords_of, stems, words

_CAME = r"add(?:s|ed|ing)?|introduc\w+|adopt\w*|created?|implement(?:s|ed)?|support\w*|use[sd]?"
_WENT = r"remov\w+|drop(?:s|ped)?|delet\w+|get rid"
_BROAD = re.compile(rf"\b(?:{_CAME}|{_WENT}|exists?|(?:is|are) there|have|has)\b", re.IGNORECASE)
# In "why does Kafka use…" the doer is the project, which its own threads seldom name.
_THE_PROJECT = re.compile(rf"(?i:\b(?:does|did) \w+ (?={_CAME}|{_WENT}|have\b))")
_MOST_SUBJECT_WORDS = 3
_MOST_TITLED = 30


def subject_of(question: str) -> list[str]:
    """What a broad question is about; nothing if it is not one."""
    narrow = asks_why_not(question) or asked_about(question) != question or "can" in words(question)
    if narrow or not _BROAD.search(question):
        return []
    subject = keywords_of(_BROAD.sub(" ", _THE_PROJECT.sub("", question)))
    return subject if len(subject) <= _MOST_SUBJECT_WORDS else []


def origins_first(search: Search, question: str, subject: list[str]) -> list[Hit]:
    """The threads that may have decided on the subject, the likeliest first."""
    store, wanted = search.store, stems(" ".join(subject))
    titled = keywords.threads_titled(store.db, subject, _MOST_TITLED)
    hits = search.threads(_THE_PROJECT.sub("", question), titled)
    threads = {hit.thread: store.heading(hit.thread) for hit in hits}
    begun = sorted(thread.created or "" for thread in threads.values())
    ended = _says(_WENT, question)

    def prior(id: int) -> float:
        """In log odds, set by reading answers: the labelled questions are seldom this short."""
        thread = threads[id]
        return (
            3.0 * len(wanted & stems(thread.title)) / len(wanted)
            + 2.0 * (thread.ending == "done")
            + 1.5 * _proposes(thread, question)
            + 1.5 * log1p(len(lineage.linked(store, id, incoming=True)))
            - 3.0 * (not ended) * begun.index(thread.created or "") / len(begun)
        )

    about = set.intersection(*(keywords.threads_with(store.db, word) for word in subject))
    saying = keywords.threads_saying(store.db, " ".join(subject))
    first_said = min((threads[id].created or "" for id in threads if id in saying), default="")

    def takes_it_for_granted(id: int) -> bool:
        """A bug report does, unless the subject is new and first comes up in the talk of a fix."""
        if ended or not threads[id].bug:
            return False
        is_new = id in saying and (threads[id].created or "") <= first_said
        if not is_new or threads[id].ending != "done":
            return True
        return wanted <= stems(f"{threads[id].title} {store.thread(id).posts[0].text}")

    ranked = [
        replace(hit, score=hit.score / 2 + prior(hit.thread))
        for hit in hits
        if hit.thread in about and not takes_it_for_granted(hit.thread)
    ]
    return sorted(ranked, key=lambda hit: -hit.score)


def decided_it(thread: Thread, question: str, subject: list[str]) -> bool:
    """Whether its title says outright that it did what was asked about."""
    names_it = stems(" ".join(subject)) <= stems(thread.title)
    return thread.ending == "done" and names_it and _proposes(thread, question)


def _proposes(thread: Thread, question: str) -> bool:
    return _says(_WENT if _says(_WENT, question) else _CAME, thread.title)


def _says(verbs: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{verbs})\b", text, re.IGNORECASE))
