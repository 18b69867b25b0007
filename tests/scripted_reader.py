"""A reader that marks the sentences that a test names, so that no test depends on its weights."""

import numpy as np
from helpers import saved

from whyso.agents.extractor import Extractor
from whyso.api import Whyso
from whyso.reader.marks import Marks
from whyso.reader.reading import Reading, Reason


def marks(key, *reasons, sure=1, chance=0.9, choice=None, against=(), outcome="open", leans=()):
    """For one thread. Sentences are named by a few of their words; the first `sure` are sure."""
    return locals()


class ScriptedReader:
    """Reads the threads of its script in that order, if search has found them."""

    def __init__(self, script, answers):
        self.script, self.answers = script, answers
        self.questions, self.given = [], []

    def read(self, question, candidates):
        threads = {candidate.thread.key: candidate.thread for candidate in candidates}
        self.questions.append(question)
        self.given.append(list(threads))
        readings = []
        for own in self.script:
            if own["key"] in threads:
                ranked = sum(len(reading.reasons) for reading in readings)
                readings.append(self._reading(threads[own["key"]], own, ranked))
        return readings

    def mark(self, question, windows):
        """As the network would, if it were certain of the script."""

        def marked(window, phrases):
            found = [any(words in text for words in phrases if words) for text in window.texts]
            return np.where(found, 8.0, -8.0)

        reasons = [words for own in self.script for words in own["reasons"]]
        against = [words for own in self.script for words in own["against"]]
        choices = [own["choice"] for own in self.script]
        return [
            Marks(
                *(marked(window, phrases) for phrases in (reasons, choices, against, [])),
                on_topic=2.0,
                false_premise=-2.0,
                outcome=np.array([2.0, -2.0, -2.0]),
            )
            for window in windows
        ]

    def _reading(self, thread, own, ranked):
        sentences = thread.sentences()

        def saying(words):
            return next(quote for quote in sentences if words in quote.text)

        def before(words):
            return sentences[sentences.index(saying(words)) - 1] if words in own["leans"] else None

        return Reading(
            thread=thread,
            chance=own["chance"],
            answers=self.answers,
            reasons=[
                Reason(quote=saying(w), rank=ranked + n, sure=n < own["sure"], context=before(w))
                for n, w in enumerate(own["reasons"])
            ],
            choice=own["choice"] and saying(own["choice"]),
            against=[saying(words) for words in own["against"]],
            outcome=own["outcome"],
        )


def reading(*script, answers=True, model=None):
    """The test's own store, with a scripted reader and all else real."""
    whyso = Whyso(model=model)
    whyso._extractor = Extractor(whyso._search, ScriptedReader(script, answers), whyso._mining)
    return whyso


def add(whyso, *items):
    whyso.add(saved(whyso.settings.home.parent / "more.json", list(items)))
    return whyso


def texts(quotes):
    return [quote.text for quote in quotes]


# What a good reader makes of the demo tracker's question on long polling.
POLLING_MARKS = marks(
    "PARCEL-1",
    "passes through every proxy",
    "corporate proxies",
    "looks healthy",
    sure=2,
    choice="What about long polling?",
    against=["costs one request"],
    outcome="adopted",
    leans=["passes through every proxy"],
)
