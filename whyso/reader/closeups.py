"""A close-up is one sentence with what leads up to it, short enough to be read with care."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from tokenizers import Tokenizer

from whyso.reader.windows import Place, question_ids, token_ids
from whyso.records import Quote, Span, Thread
from whyso.text.words import without_urls

# In tokens. The text around a sentence gets what it and the title leave of the body.
_BODY, _TITLE, _SENTENCE = 78, 16, 54
_CHARACTERS_A_TOKEN = 12  # at most, so that a huge sentence is not tokenized whole
_NEIGHBOURS = 6  # sentences on each side
_ENDINGS = {"done": "accepted", "dropped": "rejected"}


class Closeup(NamedTuple):
    thread: Thread
    place: Place

    @property
    def quote(self) -> Quote:
        return self.thread.quote(self.thread.posts[self.place.post], self.place.span)


class CloseupTokens(NamedTuple):
    ids: list[int]
    sentence: Span  # the range of `ids` that it takes


def closeups_of(thread: Thread) -> Iterator[Closeup]:
    for position, post in enumerate(thread.posts):
        yield from (Closeup(thread, Place(position, span)) for span in post.sentences)


def closeup_tokens(
    tokenizer: Tokenizer, question: str, closeups: Sequence[Closeup]
) -> list[CloseupTokens]:
    """The question; the title and what came before; the sentence; and what follows, if it fits."""
    encoded = partial(token_ids, tokenizer)

    def opening(text: str, tokens: int) -> list[int]:
        return encoded(text[: tokens * _CHARACTERS_A_TOKEN], tokens)

    start, end = tokenizer.encode("").ids
    asked = [start, *question_ids(tokenizer, question), end]
    found = []
    for thread, place in closeups:
        post = thread.posts[place.post]
        title = opening(thread.title, _TITLE) + encoded(f"{_ENDINGS.get(thread.ending, '')}:")
        speaker = encoded("author:" if post.author == thread.posts[0].author else "reply:")
        sentence = speaker + opening(without_urls(post.text[slice(*place.span)]), _SENTENCE)
        room = max(_BODY - len(title) - len(sentence), 1)
        nearest = list(islice(_texts_before(thread, place), _NEIGHBOURS))
        before = encoded(" ".join(reversed(nearest))[-room * _CHARACTERS_A_TOKEN :])[-room:]
        later = (post.text[slice(*span)] for span in post.sentences if span > place.span)
        after = opening(without_urls(" ".join(islice(later, _NEIGHBOURS))), room - len(before))
        lead_in = [*asked, *title, *before, end]
        span = len(lead_in), len(lead_in) + len(sentence)
        found.append(CloseupTokens([*lead_in, *sentence, end, *after], span))
    return found


def _texts_before(thread: Thread, place: Place) -> Iterator[str]:
    """The nearest first. What a reply quotes is among them, and a bar stands between posts."""
    for position in range(place.post, -1, -1):
        post = thread.posts[position]
        for span in sorted(chain(post.sentences, post.quoted), reverse=True):
            if position < place.post or span < place.span:
                yield without_urls(post.text[slice(*span)])
        if position:
            yield "|"
