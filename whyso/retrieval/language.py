"""Tells whether a source is mostly in English, which is the only language that the models read."""

import re

from whyso.records import Notice, Thread
from whyso.text.words import without_urls, words

# These are a fifth of English prose, and are rare in other languages.
_ENGLISH_WORDS = re.compile(
    r"\b(?:the|and|that|this|with|for|from|not|are|have|has|should|would|when|which|it|we|you"
    r"|be|but|can|if|of|because|there|they|does)\b",
    re.IGNORECASE,
)
_CHARACTERS_READ = 2000
_MOST_LETTERS_TO_AN_ENGLISH_WORD = 100


class LanguageTally:
    def __init__(self) -> None:
        # By key, since a tracker may give a thread again with more of its posts.
        self._is_english: dict[str, bool] = {}

    def count(self, thread: Thread) -> None:
        """A thread that is too short to tell is not counted."""
        sentences = (post.text[slice(*span)] for post in thread.posts for span in post.sentences)
        prose = without_urls(" ".join([thread.title, *sentences])[:_CHARACTERS_READ])
        # Each word counts once, since a few words that are repeated show no language.
        letters = [letter for word in set(words(prose)) for letter in word if letter.isalpha()]
        english_words = len(_ENGLISH_WORDS.findall(prose))
        in_another_script = 2 * sum(not letter.isascii() for letter in letters) > len(letters)
        lacks_english = len(letters) > _MOST_LETTERS_TO_AN_ENGLISH_WORD * (english_words + 1)
        if in_another_script or lacks_english or english_words:
            self._is_english[thread.key] = not (in_another_script or lacks_english)

    def notices(self, source: str) -> list[Notice]:
        if 2 * sum(self._is_english.values()) >= len(self._is_english):
            return []
        text = (
            f"{source} seems to be mostly not in English. `whyso search` finds its words, but "
            "whyso's models read only English, so answers from it will be poor"
        )
        return [Notice(code="not_english", text=text)]
