"""A thread as the chat miner shows it to the model: numbered sentences, cut into parts.

Each piece of the thread's text is put on one line, behind a mark of whyso's own. So nothing that a
post says can pass for a sentence's number, another author's post or the end of the thread.
"""

from collections.abc import Iterator

from whyso.miner.discussion import Discussion, Sentence
from whyso.records import Post, Thread

# More sentences than this would call for a reply that is longer than servers allow.
MOST_SENTENCES = 240
OVERLAP = 12

_LONGEST_SENTENCE, _LONGEST_CONTEXT, _LONGEST_NAME = 700, 200, 80
_KINDS = {
    "pull": "pull request",
    "record": "decision record",
    "mail": "mailing list thread",
    "topic": "forum topic",
}


class Transcript:
    """Sentences are numbered from 1, and a part is a range of those numbers."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self._sentences = dict(enumerate(Discussion(thread).sentences, 1))
        self._posts = {post.id: post for post in thread.posts}
        self.quotes = {number: sentence.quote for number, sentence in self._sentences.items()}

    def __len__(self) -> int:
        return len(self.quotes)

    def heading(self) -> str:
        thread = self.thread
        lines = [
            f"Title: {one_line(thread.title, _LONGEST_SENTENCE)}",
            f"Kind: {_KINDS.get(thread.kind, thread.kind)}",
            f"State: {one_line(thread.state, _LONGEST_NAME) or 'not known'}",
        ]
        if thread.continued_in:
            lines.append(f"The work went on in: {one_line(thread.continued_in, _LONGEST_NAME)}")
        return "\n".join(lines)

    def text(self, part: range) -> str:
        return "\n".join(line for number in part for line in self._lines(number, part.start))

    def part_after(self, last: range, room: int) -> range:
        """The longest next part that fits `room` bytes. It overlaps `last`, and goes beyond."""
        start = self._overlap_start(last, room // 4)
        stop = start
        while stop <= len(self) and stop - start < MOST_SENTENCES:
            room -= self._size(stop, start)
            if room < 0 and stop > last.stop:
                break
            stop += 1
        return range(start, stop)

    def _overlap_start(self, last: range, room: int) -> int:
        start = last.stop
        for number in reversed(last[-OVERLAP:]):
            room -= self._size(number, number)
            if room < 0:
                break
            start = number
        return start

    def _size(self, number: int, first: int) -> int:
        return sum(size_of(line) + 1 for line in self._lines(number, first))

    def _lines(self, number: int, first: int) -> Iterator[str]:
        """A sentence, with its post's heading if need be, and the code or quotation beside it."""
        sentence = self._sentences[number]
        post, index, quote = sentence.post, sentence.index_in_post, sentence.quote
        if index == 0 or number == first:
            yield f"\n# {self._byline(post)}"
        yield from _context(post.text[post.sentences[index - 1][1] if index else 0 : quote.start])
        yield f"[{number}] {one_line(quote.text, _LONGEST_SENTENCE)}"
        if _is_last_of_post(sentence):
            yield from _context(post.text[quote.end :])

    def _byline(self, post: Post) -> str:
        said = [one_line(post.author, _LONGEST_NAME)]
        if post.id == self.thread.opening_id:
            said.append("opening the thread")
        if post.path:
            said.append(f"on the file {one_line(post.path, _LONGEST_NAME)}")
        if first := self._posts.get(post.reply_to or ""):
            said.append(f"in an exchange that {one_line(first.author, _LONGEST_NAME)} began")
        return ", ".join(said)


def one_line(text: str, longest: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def size_of(text: str) -> int:
    """In bytes, which follow the number of tokens in any script better than characters do."""
    return len(text.encode(errors="replace"))


def _is_last_of_post(sentence: Sentence) -> bool:
    return sentence.index_in_post == len(sentence.post.sentences) - 1


def _context(text: str) -> Iterator[str]:
    """What stands between sentences: code, logs and quoted replies. Its start is enough."""
    if any(character.isalpha() for character in text):
        yield f"    ({one_line(text, _LONGEST_CONTEXT)})"
