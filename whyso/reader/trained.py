"""The trained reader: small networks that read with the question in view, and need no key.

It works in four stages. Cheap signs give a hunch for each sentence, and so choose some windows
(`selection`). One network marks each sentence of those (`marker`), and another reads the best of
them again (`second_look`). Fitted weights then rank the sentences, and say how far the best one can
be trusted (`ranking`).
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.reader.card import LOOK_WEIGHTS, SHIPPED, WEIGHTS, Card, read_card
from whyso.reader.lesser_marks import best_marked, leans_back, likeliest_outcome
from whyso.reader.marker import Marker
from whyso.reader.marks import Marks
from whyso.reader.ranking import Ranked, finalists, rank
from whyso.reader.reading import Reading, Reason
from whyso.reader.second_look import SecondLook
from whyso.reader.selection import best_prospects
from whyso.reader.sentences import Sentence, sentences_read, with_looks
from whyso.reader.windows import Window
from whyso.records import Candidate, Thread


class TrainedReader:
    def __init__(
        self, embedder: Embedder, cache: Path, reporter: Reporter, folder: Path = SHIPPED
    ) -> None:
        self._card, self._embedder = read_card(folder), embedder
        recipe, running = self._card.recipe, (cache, reporter, embedder.device)
        self._marker = Marker(recipe.base, folder / WEIGHTS, *running)
        self._second_look = SecondLook(recipe.look_base, folder / LOOK_WEIGHTS, *running)

    def read(self, question: str, candidates: Sequence[Candidate]) -> list[Reading]:
        card = self._card
        chosen = best_prospects(question, candidates, card)
        marks = self.mark(question, [prospect.window for prospect in chosen])
        read = sentences_read(card, chosen, marks)
        if not read:
            return []
        read = with_looks(card, read, partial(self._second_look.look, question))
        ranked, recorded = rank(card, finalists(question, read, self._embedder))
        threads = {id(each.sentence.thread): each.sentence.thread for each in ranked}
        answers = recorded >= card.thresholds.recorded_among(candidates[0].among)
        return [_reading(card, own, read, ranked, recorded, answers) for own in threads.values()]

    def mark(self, question: str, windows: Sequence[Window]) -> list[Marks]:
        return self._marker.mark(question, windows)


def _reading(
    card: Card,
    thread: Thread,
    read: list[Sentence],
    ranked: list[Ranked],
    recorded: float,
    answers: bool,
) -> Reading:
    least = card.thresholds
    own = [(place, each) for place, each in enumerate(ranked) if each.sentence.thread is thread]
    reasons = [
        Reason(
            quote=each.sentence.quote,
            rank=place,
            sure=each.right >= (least.more if place else least.sure),
            context=thread.sentence_before(each.sentence.quote)
            if leans_back(card, each.sentence)
            else None,
        )
        for place, each in own
    ]
    here = [sentence for sentence in read if sentence.thread is thread]
    choice, choice_chance = best_marked(here, "choice")
    against, against_chance = best_marked(here, "against")
    outcome, outcome_chance = likeliest_outcome(card, here)
    # A thread that was closed for its successor turned nothing down.
    is_stated = outcome_chance >= least.outcome and not (
        thread.continued_in and outcome == "rejected"
    )
    return Reading(
        thread=thread,
        chance=recorded * sum(each.share for _, each in own),
        answers=answers,
        reasons=tuple(reasons),
        choice=choice if choice_chance >= least.choice else None,
        against=(against,) if against_chance >= least.against else (),
        outcome=outcome if is_stated else "open",
        promise={sentence.quote.id: sentence.promise for sentence in here},
    )
