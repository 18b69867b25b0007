"""A thread, its sentences, and what is found in them."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field

Span = tuple[int, int]
# The name of the module in whyso.text that reads a body, such as "markdown". Stored posts keep it.
Markup = str
Outcome = Literal["adopted", "rejected", "open"]
Stance = Literal["pro", "con", "unclear"]
Ending = Literal["done", "dropped", "closed", "open"]
# Only a commit `merges` a pull request, or `reverts` something.
LinkKind = Literal[
    "continued_in", "duplicates", "fixes", "relates", "mentions", "merges", "reverts"
]
Vote = Literal["approved", "changes_requested", "ack", "nack"]
# What became of a thread's own request or change. `closed` means that this is not known.
Fate = Literal["open", "done", "refused", "stalled", "superseded", "moved", "closed"]
Verdict = Literal["approved", "changes_requested", "dismissed"]
# The separate lists in which trackers keep a thread's posts. An export may hold only some of them.
PostList = Literal["comments", "reviews", "diff_comments", "worklog"]

DESCRIPTION = "description"
UNKNOWN_AUTHOR = "unknown"
# The kinds of thread that are a part of a repository: a commit's message, a comment in the code,
# and a section of a document. Each has one post. Their `tracker` is REPOSITORY and a path.
REPOSITORY_KINDS = ("commit", "comment", "document")
REPOSITORY = "git:"
_MAINTAINING = ("owner", "member", "collaborator", "maintainer", "staff")

_Record = TypeVar("_Record", bound=BaseModel)


def alias_of(key: str) -> str:
    """What to type for a thread: `mail-1a2b3c4d` for a Message-ID, and any other key as it is."""
    is_mail = "@" in key and not is_place(key)
    return "mail-" + hashlib.sha256(key.encode()).hexdigest()[:8] if is_mail else key


def is_place(key: str) -> bool:
    """Whether it is `FILE:LINE`, the key of a comment in the code or of a document's section."""
    path, _, line = key.rpartition(":")
    return bool(path) and line.isdecimal()


class Post(BaseModel, frozen=True):
    """A thread's description or one comment. Spans index `text`; `raw` is the body as it came."""

    id: str
    author: str
    date: str | None
    url: str | None
    text: str
    raw: str = Field(default="", exclude=True, repr=False)
    markup: Markup = Field(default="plain", exclude=True)
    sentences: tuple[Span, ...] = Field(default=(), exclude=True)  # the author's own prose
    quoted: tuple[Span, ...] = Field(default=(), exclude=True)  # what the author replies to
    reply_to: str | None = Field(default=None, exclude=True)  # first post of its review thread
    path: str | None = Field(default=None, exclude=True)  # the file that it comments on
    bot: bool = Field(default=False, exclude=True)
    # Not everyone may read it, and it is here only because `--restricted` was given. On the
    # description, this says so of the whole thread.
    restricted: bool = Field(default=False, exclude=True)
    # What its author is to the project, in the tracker's word and in lower case, such as "member".
    association: str = Field(default="", exclude=True)
    verdict: Verdict | None = Field(default=None, exclude=True)  # if it sums up a review


class Link(BaseModel, frozen=True):
    """What a thread says about another thread of its tracker."""

    kind: LinkKind
    key: str


class Quote(BaseModel, frozen=True):
    """One sentence, exactly as it stands at `text[start:end]` of its post."""

    id: str
    thread: str
    post: str
    start: int
    end: int
    text: str
    author: str
    date: str | None
    url: str | None
    maintainer: bool = False  # whether the record shows that its author is one


class Position(BaseModel, frozen=True):
    """Where one person last stood on a change, by a review's verdict or by an ACK or a NACK."""

    author: str
    maintainer: bool
    position: Vote
    date: str | None
    url: str | None
    quote: Quote | None  # None for a review without words

    @property
    def objects(self) -> bool:
        return self.position in ("changes_requested", "nack")


class Elsewhere(BaseModel, frozen=True):
    """The thread that another handed its matter to, if the store lacks it."""

    key: str
    url: str | None
    command: str | None  # fetches it, and is safe to paste in a shell; None if there is no `url`


class Argument(BaseModel, frozen=True):
    stance: Stance
    quotes: tuple[Quote, ...]


class Solution(BaseModel, frozen=True):
    """One option that a thread raised. The quote that states it best comes first."""

    id: str
    quotes: tuple[Quote, ...]
    outcome: Outcome
    outcome_quotes: tuple[Quote, ...] = ()
    arguments: tuple[Argument, ...] = ()

    def argued(self, *stances: Stance) -> list[Quote]:
        """The sentences of the arguments that take one of these stances; of all, if none."""
        chosen = (a for a in self.arguments if not stances or a.stance in stances)
        return [quote for argument in chosen for quote in argument.quotes]


class Alternative(BaseModel, frozen=True):
    """An option that competed with a decision, and the surest argument about it."""

    solution: str  # the id of one of the thread's Solutions
    quote: Quote
    outcome: Outcome
    argument: Argument | None = None


class MainDecision(BaseModel, frozen=True):
    """What a thread decided about its own subject. Whatever whyso is unsure of is left out."""

    problem: tuple[Quote, ...] = ()
    choice: Quote | None = None  # the sentence that states the option
    titled: bool = False  # the thread's title states the option, so `choice` only adds to it
    reasons: tuple[Quote, ...] = ()  # why it ended as it did, the best first
    against: tuple[Quote, ...] = ()  # what weighed the other way
    outcome: Outcome = "open"  # open also where whyso is unsure
    undecided: bool = False  # the record itself shows that nothing was decided here
    solution: str | None = None  # the id of the thread's Solution that is this option
    alternatives: tuple[Alternative, ...] = ()
    context: dict[str, Quote] = {}  # by a quote's id, the sentence before it that it leans on
    # These two depend on other threads, so the store does not keep them.
    went_in: tuple["Thread", ...] = ()  # the merged pull requests and the commits that settle it
    reversals: tuple["Reversal", ...] = ()  # the newest first

    @property
    def is_stated(self) -> bool:
        """Whether there is an option to show."""
        return self.titled or self.choice is not None


class Rationale(BaseModel, frozen=True):
    """What the miner found in a thread, and the decision that was then read from it."""

    problem: tuple[Quote, ...] = ()
    solutions: tuple[Solution, ...] = ()
    # By Quote id: how likely a sentence is to state a solution, an argument and the problem.
    roles: dict[str, tuple[float, float, float]] = {}
    decision: MainDecision | None = None
    decided_by: str = ""  # names the reader and the weights that gave `decision`


class Thread(BaseModel, frozen=True):
    """An issue or pull request. `problem` and `solutions` are empty until it is `mined`."""

    key: str
    source: str = ""
    title: str
    url: str | None = None
    state: str = ""  # in the tracker's own words
    created: str | None = None
    closed: str | None = None
    versions: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    state_reason: str | None = None  # GitHub's, in lower case, such as "not_planned"
    closed_by: str | None = None  # who closed, merged or resolved it
    continued_in: str | None = None
    mined: bool = False
    problem: tuple[Quote, ...] = ()
    solutions: tuple[Solution, ...] = ()
    decision: MainDecision | None = None  # only the views that tell a decision fill it in
    # These five are filled in where a thread is shown, by `agents.standing`.
    fate: Fate | None = None
    fate_quote: Quote | None = None
    fate_inferred: bool = False  # a model chose it; otherwise the tracker's own fields show it
    positions: tuple[Position, ...] = ()
    elsewhere: Elsewhere | None = None
    tracker: str = Field(default="", exclude=True)  # with `key`, the thread's identity
    kind: str = Field(default="issue", exclude=True)  # or "pull", "record", or a source's own word
    ending: Ending = Field(default="open", exclude=True)  # `state`, in words common to all trackers
    bug: bool = Field(default=False, exclude=True)  # as its tracker classes it
    updated: str | None = Field(default=None, exclude=True)
    links: tuple[Link, ...] = Field(default=(), exclude=True)
    posts: tuple[Post, ...] = Field(default=(), exclude=True, repr=False)
    # The lists of which this copy has every post, apart from those `withheld`. The store takes a
    # post that is missing from such a list for deleted, and erases it from older copies too. So a
    # list that is absent, cut short or still being fetched must not be named here.
    complete: tuple[PostList, ...] = Field(default=(), exclude=True)
    # The ids of posts that were left out because they are restricted, hidden or deleted. If
    # DESCRIPTION is one, the whole thread is withheld: the store keeps nothing of this copy, and
    # needs only `key`, `tracker`, `tracker_id` and `updated` to erase the thread.
    withheld: tuple[str, ...] = Field(default=(), exclude=True)
    # The tracker's own id for the thread, if it has one that stays the same when the key changes.
    tracker_id: str = Field(default="", exclude=True)
    # The keys that it had before it was moved or renamed. They still find it.
    former_keys: tuple[str, ...] = Field(default=(), exclude=True)
    closing_commit: str | None = Field(default=None, exclude=True)  # whose message closed it
    # Reviews that give a verdict and no words. They are not among its `posts`.
    wordless_reviews: tuple[Post, ...] = Field(default=(), exclude=True, repr=False)
    # Those in it who have merged, or closed other people's threads, anywhere in its project. The
    # store adds them on reading: GitHub calls a member whose membership is private a contributor.
    maintainers: tuple[str, ...] = Field(default=(), exclude=True)

    @property
    def identity(self) -> tuple[str, str]:
        """Two trackers may each have a thread with the same key."""
        return self.tracker, self.key

    @property
    def all_keys(self) -> tuple[str, ...]:
        """Its key, then those that it had before."""
        return self.key, *self.former_keys

    @property
    def in_repository(self) -> bool:
        """Whether it is a commit, a comment in the code or a document, and so no discussion."""
        return self.kind in REPOSITORY_KINDS

    @property
    def is_open_ended(self) -> bool:
        """Whether it is mail, a forum's topic or a chat, whose state shows no outcome."""
        return self.kind in ("mail", "topic", "chat")

    @property
    def opening_id(self) -> str:
        """The id of the first post. A mail thread has no description: its first mail opens it."""
        return self.key if self.kind == "mail" else DESCRIPTION

    def is_by_maintainer(self, post: Post) -> bool:
        return post.association in _MAINTAINING or post.author in self.maintainers

    def quote(self, post: Post, span: Span) -> Quote:
        start, end = span
        text = post.text[start:end]
        identity = "\0".join((self.tracker, self.key, post.id, str(start), text))
        return Quote(
            id="q" + hashlib.sha256(identity.encode()).hexdigest()[:12],
            thread=self.key,
            post=post.id,
            start=start,
            end=end,
            text=text,
            author=post.author,
            date=post.date,
            url=post.url or self.url,
            maintainer=self.is_by_maintainer(post),
        )

    def sentences(self) -> list[Quote]:
        """Every sentence that a person wrote here, in order."""
        return [self.quote(post, span) for post in self.posts for span in post.sentences]

    def sentence_before(self, quote: Quote) -> Quote | None:
        """Within its post."""
        post = next(post for post in self.posts if post.id == quote.post)
        earlier = [span for span in post.sentences if span[0] < quote.start]
        return self.quote(post, earlier[-1]) if earlier else None

    def adopted(self) -> list[Solution]:
        return [solution for solution in self.solutions if solution.outcome == "adopted"]

    def with_rationale(self, rationale: Rationale) -> "Thread":
        rationale = self.marked(rationale)
        found = {"problem": rationale.problem, "solutions": rationale.solutions}
        return self.model_copy(update={"mined": True, **found})

    def marked(self, record: _Record) -> _Record:
        """A record that was kept earlier, with its quotes marked by who is a maintainer now."""
        by_maintainers = {post.id for post in self.posts if self.is_by_maintainer(post)}

        def mark(value: Any) -> Any:
            match value:
                case Quote() if value.thread == self.key:
                    return value.model_copy(update={"maintainer": value.post in by_maintainers})
                case BaseModel():
                    return value.model_copy(update={name: mark(each) for name, each in value})
                case dict():
                    return {name: mark(each) for name, each in value.items()}
                case tuple():
                    return tuple(map(mark, value))
            return value

        marked: _Record = mark(record)
        return marked


class Reversal(BaseModel, frozen=True):
    """A later thread that undid what another decided, or put something else in its place."""

    thread: Thread
    quote: Quote | None  # the sentence that shows it; None if the title alone does
    kind: Literal["reverted", "replaced"]


class Nearness(NamedTuple):
    """How near search found a passage to be to a question."""

    post: int  # the position of the passage's post in its thread
    span: Span
    cosine: float
    words: float  # its keyword score, where the best passage has 1


class Candidate(NamedTuple):
    """A thread that may answer a question, with what search knows of the two."""

    thread: Thread
    features: Mapping[str, float]
    passages: Sequence[Nearness]
    among: int = 1  # how many threads it was found among
