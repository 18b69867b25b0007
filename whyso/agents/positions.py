"""Each person's last formal position on a change: a review's verdict, or an ACK or a NACK."""

import re

from whyso.records import Position, Post, Quote, Thread, Vote

# As in "ACK", "utACK 1a2b3c4", "re-ACK" and "Concept NACK".
_TOKEN = re.compile(
    r"(?<![\w-])(?P<kind>(?i:concept|approach|tested|untested|review)[ -]|(?i:re|ut|t|cr){1,2}-?)?"
    r"(?:(?P<token>N?ACK)|(?P<lower>(?i:n?ack)))(?![\w'])(?P<commit>[ :`]{1,3}[0-9a-f]{6,40}\b)?"
)
_PLAIN_WORDS = ("tack", "Tack", "crack", "Crack")  # unlike "tACK" and "crACK"
# Before a token, these make it somebody else's, a past or a possible one, or a packet.
_NOT_GIVEN = re.compile(
    r"(?i:\b(?:an?|the|my|your|his|her|their|its|this|that|for|of|to|no|not|any|some|another|more"
    r"|will|would|could|can|may|might|should|if|before|cannot|please)|'(?:d|ll|t|s))"
    r"(?: [\w-]{1,20})? $|[\"'`“‘]$"
)
_CLAUSE_START = re.compile(r"(?:^|[,;:.!(]|\b(?i:but|so|otherwise)) ?(?:[\w-]{1,20} )?$")
_LOOKED_BACK = 60  # characters


def positions_in(thread: Thread) -> tuple[Position, ...]:
    """Those against come first, and then each side in order of time. The opener takes none."""
    opener, last = thread.posts[0].author, dict[str, Position]()
    posts = [*thread.posts[1:], *thread.wordless_reviews]
    for post in sorted(posts, key=lambda post: post.date or ""):
        if post.bot or post.author == opener:
            continue
        position = _position_in(thread, post)
        if position or post.verdict == "dismissed":
            last.pop(post.author, None)
        if position:
            last[post.author] = position
    return tuple(sorted(last.values(), key=lambda position: not position.objects))


def _position_in(thread: Thread, post: Post) -> Position | None:
    said = [thread.quote(post, span) for span in post.sentences]
    votes = [(vote, quote) for quote in said if (vote := _vote_in(quote, thread, post))]
    # Of "Concept ACK. Approach NACK.", it is the NACK that holds the change back.
    vote, quote = min(votes, key=lambda each: each[0] != "nack", default=(None, None))
    if post.verdict in ("approved", "changes_requested"):
        agrees = vote == ("ack" if post.verdict == "approved" else "nack")
        vote, quote = post.verdict, quote if agrees else next(iter(said), None)
    if not vote:
        return None
    return Position(
        author=post.author,
        maintainer=thread.is_by_maintainer(post),
        position=vote,
        date=post.date,
        url=post.url or thread.url,
        quote=quote,
    )


def _vote_in(quote: Quote, thread: Thread, post: Post) -> Vote | None:
    tokens = {
        (found["token"] or found["lower"]).lower()
        for found in _TOKEN.finditer(quote.text)
        if _is_given(found, thread, post)
    }
    return "nack" if "nack" in tokens else "ack" if tokens else None


def _is_given(found: re.Match[str], thread: Thread, post: Post) -> bool:
    """Whether the writer gives the token here, and does not just speak of one."""
    sentence = found.string
    before = sentence[max(0, found.start() - _LOOKED_BACK) : found.start()]
    after = sentence[found.end() : found.end() + _LOOKED_BACK]
    if _NOT_GIVEN.search(before) or after.startswith("?") or found[0] in _PLAIN_WORDS:
        return False
    if found["kind"] or found["commit"]:
        return True
    # Beside a line of the diff, a bare ACK only says "noted". Outside reviews it may be a packet.
    if post.path or post.reply_to or not (found["token"] or found.start() == 0):
        return False
    stands_alone = not re.match(r" ?\w", after)
    if thread.kind != "pull":
        return stands_alone and found.start() == 0
    return bool(_CLAUSE_START.search(before)) and not re.match(r" (?:is|was|packet|message)", after)
