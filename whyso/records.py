"""The plain values that pass between whyso's parts. `model_dump()` of each is its JSON."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

Span = tuple[int, int]
# The name of the module in whyso.text that reads a body, such as "markdown". Stored posts keep it.
Markup = str
Outcome = Literal["adopted", "rejected", "open"]
Stance = Literal["pro", "con", "unclear"]
Basis = Literal["recorded", "web", "inferred"]
# Of the decision as it was taken. So the reasons to turn an option down are gains.
Side = Literal["gain", "cost"]
Ending = Literal["done", "dropped", "closed", "open"]
Strategy = Literal["zero-shot", "cot", "agents"]
LinkKind = Literal["continued_in", "duplicates", "fixes", "relates", "mentions"]
# A comment in the code, a commit's message, a review comment on the file, or the rest of a thread.
SaidIn = Literal["comment", "commit", "review", "thread"]
# The separate lists in which trackers keep a thread's posts. An export may hold only some of them.
PostList = Literal["comments", "reviews", "diff_comments", "worklog"]

DESCRIPTION = "description"
UNKNOWN_AUTHOR = "unknown"


def alias_of(key: str) -> str:
    """What to type for a thread: `mail-1a2b3c4d` for a Message-ID, and any other key as it is."""
    return "mail-" + hashlib.sha256(key.encode()).hexdigest()[:8] if "@" in key else key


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
    went_in: tuple["Thread", ...] = ()  # the merged pull requests that say that they fix it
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
    continued_in: str | None = None
    mined: bool = False
    problem: tuple[Quote, ...] = ()
    solutions: tuple[Solution, ...] = ()
    decision: MainDecision | None = None  # only the views that tell a decision fill it in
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

    @property
    def identity(self) -> tuple[str, str]:
        """Two trackers may each have a thread with the same key."""
        return self.tracker, self.key

    @property
    def opening_id(self) -> str:
        """The id of the first post. A mail thread has no description: its first mail opens it."""
        return self.key if self.kind == "mail" else DESCRIPTION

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
        found = {"problem": rationale.problem, "solutions": rationale.solutions}
        return self.model_copy(update={"mined": True, **found})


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


class Notice(BaseModel, frozen=True):
    """A warning: scripts read `code`, people read `text`."""

    code: str
    text: str


class ModelUse(BaseModel, frozen=True):
    """What a job asked of a chat model. Tokens are the server's counts, or else an estimate."""

    calls: int = 0
    tokens_sent: int = 0
    tokens_received: int = 0

    def __add__(self, other: "ModelUse") -> "ModelUse":
        return ModelUse(
            calls=self.calls + other.calls,
            tokens_sent=self.tokens_sent + other.tokens_sent,
            tokens_received=self.tokens_received + other.tokens_received,
        )


class WebPassage(BaseModel, frozen=True):
    id: str
    url: str
    text: str


Evidence = Quote | WebPassage


class Claim(BaseModel, frozen=True):
    """A sentence that a model wrote, which cites only what was found to support it.

    With no model set, it is the exact text of the one quote or web passage that it cites.
    """

    text: str
    basis: Basis
    cites: tuple[str, ...] = ()
    side: Side | None = None


class Aspect(BaseModel, frozen=True):
    name: str  # empty for the quotes that are about no clear quality
    definition: str = ""
    claims: tuple[Claim, ...]
    review: Literal["accepted", "revised", "failed"]
    struck: tuple[str, ...] = ()  # what the Reviewer took out
    struck_because: tuple[str, ...] = ()  # why, for each of those


class Analysis(BaseModel, frozen=True):
    aspects: tuple[Aspect, ...]
    tradeoff: tuple[Claim, ...]  # the final rationale, which is drawn from the aspects
    evidence: tuple[Evidence, ...]
    web_searches: tuple[str, ...] = ()  # the phrases that left the machine
    written_by: str | None = None  # the chat model's name, or None if every claim is a quote

    def claims(self) -> list[Claim]:
        of_aspects = (claim for aspect in self.aspects for claim in aspect.claims)
        return list(dict.fromkeys([*of_aspects, *self.tradeoff]))


class Coverage(BaseModel, frozen=True):
    """What was searched, since "not imported" is not "never said"."""

    threads: int
    newest: str | None
    sources: tuple[str, ...]


class Answer(BaseModel, frozen=True):
    question: str
    status: Literal["answered", "not_recorded"]
    sure: bool = False  # that the first reason is the real one
    reasons: tuple[Quote, ...] = ()  # the best first
    because: tuple[str, ...] = ()  # the ids of those that a sure answer shows, at most three
    choice: Quote | None = None  # the option that was asked about, in the first thread
    against: tuple[Quote, ...] = ()
    outcome: Outcome = "open"  # of that option; open also where whyso is unsure
    asks_why: bool = Field(default=True, exclude=True)  # a follow-up may ask who objected, say
    also: tuple[Quote, ...] = ()  # the best sentence of up to two other threads
    threads: tuple[Thread, ...] = ()
    context: dict[str, Quote] = {}  # by a quote's id, the sentence before it that it leans on
    decision: str | None = None  # the id of the first thread's Solution that was asked about
    options: tuple[str, ...] = ()  # the ids of its other Solutions that matter most
    later: tuple[Thread, ...] = ()  # what undid the first thread, and then its successors
    reversals: tuple[Reversal, ...] = ()  # how each of the former undid it
    # These four come only from a chat model that has read the threads.
    written: Claim | None = None  # its own short answer, if the quotes that it cites support it
    partial: bool = False  # the record answers only a part of the question
    contrary: tuple[Quote, ...] = ()  # what shows that the question's premise is false
    read_by: str | None = None  # the model's name
    searched: Coverage
    analysis: Analysis | None = None
    model_use: ModelUse = ModelUse()  # for this question, the analysis included
    warnings: tuple[Notice, ...] = ()

    def quotes(self) -> list[Quote]:
        """The sentences that a reader picked."""
        return [
            *self.reasons,
            *filter(None, [self.choice]),
            *self.against,
            *self.also,
            *self.contrary,
        ]

    def solutions(self) -> list[Solution]:
        """The decision, then the options."""
        by_id = {solution.id: solution for t in self.threads[:1] for solution in t.solutions}
        return [by_id[id] for id in (self.decision, *self.options) if id]


class Explanation(BaseModel, frozen=True):
    problem: str
    decision: str
    strategy: Strategy
    analysis: Analysis
    model_use: ModelUse = ModelUse()
    warnings: tuple[Notice, ...] = ()


class Step(BaseModel, frozen=True):
    """What one agent has just done."""

    agent: str
    text: str
    aspect: Aspect | None = None


class Change(BaseModel, frozen=True):
    """One line of a history."""

    date: str | None
    thread: Thread
    quote: Quote | None
    outcome: Outcome


class History(BaseModel, frozen=True):
    topic: str
    changes: tuple[Change, ...]
    searched: Coverage
    warnings: tuple[Notice, ...] = ()


class Match(BaseModel, frozen=True):
    """Where exact words stand. `quote` is None when they are in the title alone."""

    thread: Thread
    quote: Quote | None


class Matches(BaseModel, frozen=True):
    words: str
    total: int
    matches: tuple[Match, ...]
    searched: Coverage


class Source(BaseModel, frozen=True):
    name: str
    location: str
    live: bool
    threads: int
    read: str | None  # when it was last read to its end


class Status(BaseModel, frozen=True):
    threads: int = 0
    posts: int = 0
    sources: int = 0
    mined: int = 0
    unembedded: int = 0  # passages that only keywords can find so far
    source_list: tuple[Source, ...] = ()


class Added(BaseModel, frozen=True):
    """What reading one source did to the store, in threads."""

    source: str
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    warnings: tuple[Notice, ...] = ()


class Commit(BaseModel, frozen=True):
    hash: str
    author: str
    date: str | None
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class LineReason(BaseModel, frozen=True):
    """A sentence that says why lines of code are as they are.

    A quote from a comment has `FILE:LINE` as its thread, and one from a commit has the hash.
    """

    said_in: SaidIn
    quote: Quote
    context: Quote | None = None  # the sentence before it, if it cannot stand alone
    line: int | None = None  # where its comment starts, if it is from one


class Origin(BaseModel, frozen=True):
    """A commit that gave some of the lines their meaning, and the keys of its threads."""

    commit: Commit
    lines: int
    threads: tuple[str, ...]
    missing: tuple[str, ...]  # named by the commit or its merge, but not in the store
    reasons: tuple[LineReason, ...] = ()  # the best first
    reverted_by: Commit | None = None
    reversals: tuple[Reversal, ...] = ()  # of its threads' decisions


class Blame(BaseModel, frozen=True):
    place: str
    origins: tuple[Origin, ...]  # those with the most lines, of `total`
    total: int
    answers: tuple[Answer, ...]  # one a thread
    turned_down: tuple[Solution, ...]  # the alternatives that were rejected or argued against
    later: tuple[Thread, ...]  # the threads of the origins' reversals
    searched: Coverage
    warnings: tuple[Notice, ...] = ()


class DiffReview(BaseModel, frozen=True):
    """What is on record about the lines that a local change alters or removes."""

    touched: tuple[Blame, ...]  # one for each commit with the most such lines, of `total`
    total: int
    searched: Coverage
    warnings: tuple[Notice, ...] = ()


class Decision(BaseModel, frozen=True):
    """One of a thread's Solutions, with the others sorted into its rivals and separate matters."""

    thread: Thread  # its `decision` is the one that is recorded
    solution: Solution | None  # None if whyso can point to no sentence that states the option
    rivals: tuple[Solution, ...]
    separate: tuple[Solution, ...]


class Point(BaseModel, frozen=True):
    """A design concern: where a reviewer proposed a Solution, or objected to one."""

    kind: Literal["proposal", "objection"]
    solution: str
    quote: Quote
    unanswered: bool


class Participant(BaseModel, frozen=True):
    name: str
    arguments: int
    quote: Quote


class Review(BaseModel, frozen=True):
    thread: Thread
    points: tuple[Point, ...]  # the unanswered first
    earlier: tuple[Thread, ...]
    reversals: dict[str, tuple[Reversal, ...]] = {}  # by the key of `thread` or an earlier one
    people: tuple[Participant, ...]  # who argued in the earlier threads
    searched: Coverage
    warnings: tuple[Notice, ...] = ()
