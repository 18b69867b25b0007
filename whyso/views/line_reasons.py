"""The reason for some lines of code: in their comment, their commit's message, or its threads.

The reader's network marks the sentences of all of these with one question in view, so they can
compete. What was said nearer to the lines has a head start.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from whyso.reader.marks import Marks
from whyso.reader.windows import Window, windows_of
from whyso.records import UNKNOWN_AUTHOR, Answer, Commit, LineReason, Markup, SaidIn, Thread
from whyso.retrieval.sources.posts import make_post
from whyso.text.code_comments import CodeComment
from whyso.text.words import identifiers, say_the_same

_MOST_REASONS = 3
_MOST_WINDOWS = 4  # of each kind, so that a whole file takes no more reading than a few lines
_FROM_AN_ANSWER = 2
# In characters. The network sees only the start and the end of a long question.
_CODE, _COMMENT = 120, 150


class _Bar(NamedTuple):
    """In the log odds that the network gives a sentence for being the reason."""

    least: float  # below it, the sentence is left out
    head_start: float


# Most comments only say what the code does, and most of a thread is about other lines.
_COMMENT_BAR = _Bar(least=0.5, head_start=3.0)
_COMMIT_BAR = _Bar(least=-1.0, head_start=2.5)
_REVIEW_BAR = _Bar(least=0.5, head_start=2.0)
_OPENING_BAR = _Bar(least=-1.0, head_start=1.5)
_THREAD_BAR = _Bar(least=1.0, head_start=0.0)
_MORE = 2.0  # how far above its least a second or third reason must be


class Change(NamedTuple):
    """Lines that one commit wrote."""

    commit: Commit
    paths: tuple[str, ...]  # the file's name now, and in that commit
    code: str
    comments: list[CodeComment]

    def question(self, *, with_comments: bool = True) -> str:
        comments = " ".join(comment.text for comment in self.comments) * with_comments
        code, comments = (" ".join(text.split()) for text in (self.code, comments))
        return f"Why {self.commit.subject[:_CODE]}? {code[:_CODE]} {comments[:_COMMENT]}".strip()


class _Prospect(NamedTuple):
    window: Window
    said_in: SaidIn
    line: int | None = None


def reasons_for(
    change: Change, answers: Sequence[Answer], mark: Callable[[str, Sequence[Window]], list[Marks]]
) -> list[LineReason]:
    """The best first, and none that is unsure. `answers` are those of the commit's threads.

    If no sentence is about these very lines, the reason for a thread's own decision is given.
    """
    prospects = [
        *islice(_in_comments(change), _MOST_WINDOWS),
        *islice(_in_message(change.commit), _MOST_WINDOWS),
        *(prospect for answer in answers for prospect in _in_answer(change, answer)),
    ]
    if not prospects:
        return []
    # A comment would seem to answer any question that held its own words.
    marks = mark(change.question(with_comments=False), [each.window for each in prospects])
    scored = []
    for prospect, own in zip(prospects, marks, strict=True):
        for quote, odds, leans in zip(prospect.window.quotes, own.reason, own.leans, strict=True):
            thread = prospect.window.thread
            bar = _bar(prospect.said_in, thread.kind == "pull" and quote.post == thread.opening_id)
            context = thread.sentence_before(quote) if leans > 0 else None
            reason = LineReason(
                said_in=prospect.said_in, quote=quote, context=context, line=prospect.line
            )
            if not quote.text.endswith(("?", ":")):  # It asks, or leads in to code or a table.
                scored.append((odds + bar.head_start, odds - bar.least, reason))
    reasons: list[LineReason] = []
    for _, margin, reason in sorted(scored, key=lambda each: -each[0]):
        said = (quote for each in reasons for quote in (each.quote, each.context) if quote)
        is_new = not any(say_the_same(reason.quote.text, quote.text) for quote in said)
        if margin >= (_MORE if reasons else 0) and is_new:
            reasons.append(reason)
    return reasons[:_MOST_REASONS] or list(islice(_of_decisions(change, answers), 1))


def _of_decisions(change: Change, answers: Sequence[Answer]) -> Iterator[LineReason]:
    """Why each thread decided as it did. Reasons to turn something down explain no commit."""
    for thread in (answer.threads[0] for answer in answers):
        decision = thread.decision
        if not decision or decision.undecided or decision.outcome == "rejected":
            continue
        posts = {post.id for post in thread.posts if post.path in (None, *change.paths)}
        for quote in decision.reasons:
            if quote.post in posts:
                context = decision.context.get(quote.id)
                yield LineReason(said_in="thread", quote=quote, context=context)


def _bar(said_in: SaidIn, opens_pull: bool) -> _Bar:
    own = {"comment": _COMMENT_BAR, "commit": _COMMIT_BAR, "review": _REVIEW_BAR}
    return own.get(said_in, _OPENING_BAR if opens_pull else _THREAD_BAR)


def _in_comments(change: Change) -> Iterator[_Prospect]:
    """The longest first, since a few words seldom give a reason."""
    path = change.paths[0]
    for comment in sorted(change.comments, key=lambda comment: -len(comment.text)):
        key = f"{path}:{comment.line}"
        for window in _windows(key, path, comment.text, "comment", UNKNOWN_AUTHOR, None):
            yield _Prospect(window, "comment", comment.line)


def _in_message(commit: Commit) -> Iterator[_Prospect]:
    body = commit.message.partition("\n")[2]
    for window in _windows(commit.hash, commit.subject, body, "commit", commit.author, commit.date):
        yield _Prospect(window, "commit")


def _windows(
    key: str, title: str, body: str, markup: Markup, author: str, date: str | None
) -> Iterator[Window]:
    """The reader reads threads, so the text is made the one post of a thread."""
    post = make_post(
        id=key, author=author, date=date, url=None, body=body, markup=markup, bot=False
    )
    return windows_of(Thread(key=key, title=title, posts=(post,)))


def _in_answer(change: Change, answer: Answer) -> Iterator[_Prospect]:
    """The review comments on this file, the thread's opening, and where the reader saw reasons."""
    own = answer.threads[0]
    yield from (_Prospect(w, "review") for w in islice(_reviews(change, own), _MOST_WINDOWS))
    likely = {
        *answer.reasons[:_FROM_AN_ANSWER],
        *(own.decision.reasons[:1] if own.decision else ()),
    }
    for thread in answer.threads:
        # A review comment on another file is about other lines.
        posts = tuple(post for post in thread.posts if post.path in (None, *change.paths))
        for place, window in enumerate(windows_of(thread.model_copy(update={"posts": posts}))):
            if (thread is own and not place) or not likely.isdisjoint(window.quotes):
                yield _Prospect(window, "thread")


def _reviews(change: Change, thread: Thread) -> Iterator[Window]:
    """The review threads on this file; first those that use a name from the lines.

    Where there are many, the others are left out, since they are about other parts of the file.
    """
    on_file = [post for post in thread.posts if post.path in change.paths]
    names = set(identifiers(change.code))
    naming = {p.reply_to or p.id for p in on_file if not names.isdisjoint(identifiers(p.text))}
    named = [post for post in on_file if (post.reply_to or post.id) in naming]
    others = [post for post in on_file if (post.reply_to or post.id) not in naming]
    few = len({post.reply_to or post.id for post in others}) <= _MOST_WINDOWS
    for posts in (named, others if few else []):
        yield from windows_of(thread.model_copy(update={"posts": tuple(posts)}))
