"""How threads follow one another: by their links, and by rare names from code that they share."""

import re

from whyso.records import LinkKind, Thread
from whyso.retrieval import keywords, ties
from whyso.retrieval.sources.links import FOLDER, references, thread_named_by
from whyso.retrieval.store import Store
from whyso.text.words import identifiers

_RARE = 8  # threads
_NAMES_TRIED = 30
_ALIAS = re.compile(r"\bmail-[0-9a-f]{8}\b")  # as `records.alias_of` makes them
_IN_REPOSITORY = re.compile(r"(?<![\w./@-])(?:[\w./@-]++:\d++|[0-9a-f]{7,64}+)\b")


def thread_links_in(question: str) -> list[str]:
    """The links to threads, without the punctuation of the sentence around them."""
    bare = (word.strip("<>()\"'.,;?!") for word in question.split())
    return [word for word in bare if thread_named_by(word)]


def named_in(store: Store, question: str) -> list[int]:
    """The stored threads that a question names by key, number, alias or link."""
    names = thread_links_in(question)
    if not names:
        names += [key for _, key in references(question.upper(), "")]
        names += [key for _, key in references(question, "#")]
    names += _ALIAS.findall(question.lower()) + _IN_REPOSITORY.findall(question)
    return list(dict.fromkeys(id for name in names for id in store.find(name)))


def spell_out(store: Store, question: str) -> tuple[str, list[int]]:
    """The question with the title of each thread that it names in its place, and those threads."""
    named, said = [], []
    for word in question.split():
        ids = named_in(store, word)
        named += ids
        said.append(f'"{store.heading(ids[0]).title}"' if ids else word)
    return " ".join(said), list(dict.fromkeys(named))


def id_of(store: Store, thread: Thread) -> int:
    """The id of a thread that was read from the store."""
    sql = "SELECT id FROM threads WHERE key = ? AND +tracker = ?"
    return int(store.db.value(sql, [thread.key, thread.tracker]) or store.find_one(thread.key))


def linked(store: Store, id: int, *kinds: LinkKind, incoming: bool = False) -> list[int]:
    """The threads of its tracker that this one links to, or that link to it.

    A file may also link to one in another folder, if its own folder has none with that key.
    """
    near, far = ("target", "source") if incoming else ("source", "target")
    # A plus keeps SQLite from going through a whole tracker, when the key would find the thread.
    rows = store.db.rows(
        f"SELECT {far}.id, kind FROM links"
        " JOIN threads AS source ON source.id = links.thread"
        " JOIN threads AS target ON target.key = links.key"
        f" WHERE {near}.id = ?1 AND (target.tracker = source.tracker"
        " OR (source.tracker LIKE ?2 AND target.tracker LIKE ?2 AND NOT EXISTS"
        " (SELECT 1 FROM threads WHERE key = links.key AND +tracker = source.tracker)))"
        # A link may also give the key that an issue had before it was moved.
        f" UNION SELECT {far}.id, kind FROM links JOIN former_keys ON former_keys.key = links.key"
        " JOIN threads AS source ON source.id = links.thread"
        " JOIN threads AS target ON target.id = former_keys.thread"
        f" WHERE {near}.id = ?1 AND +target.tracker = +source.tracker AND target.id != source.id"
        " ORDER BY 1",
        [id, f"{FOLDER}%"],
    )
    return list(dict.fromkeys(other for other, kind in rows if not kinds or kind in kinds))


def neighbours(store: Store, id: int, *, with_repository: bool = False) -> list[int]:
    """The discussions that it names or that name it, in any source; and if asked, the commits."""
    elsewhere = [*ties.named_by(store, id), *ties.discussions_naming(store, id)]
    elsewhere += ties.in_repository_naming(store, id) if with_repository else ()
    found = dict.fromkeys(linked(store, id) + linked(store, id, incoming=True) + elsewhere)
    return [other for other in found if with_repository or not store.heading(other).in_repository]


def origins(store: Store, id: int) -> list[int]:
    """The discussions that this one continues or fixes, and the older ones that it grew from.

    Those are the issues that a pull request names, and whatever it names in another source.
    """
    found = linked(store, id, "continued_in", incoming=True) + linked(store, id, "fixes")
    thread = store.heading(id)
    for other in linked(store, id) if thread.kind == "pull" else ():
        named = store.heading(other)
        if named.kind == "issue" and (named.created or "") < (thread.created or ""):
            found.append(other)
    elsewhere = ties.named_by(store, id)
    for other in sorted(elsewhere, key=lambda other: elsewhere[other] == "mentions"):
        named = store.heading(other)
        is_older = thread.in_repository or (named.created or "") < (thread.created or "")
        if is_older and not named.in_repository:
            found.append(other)
    return found


def sharing_rare_names(store: Store, id: int, thread: Thread) -> set[int]:
    """The discussions that use a rare identifier of this one's title or description."""
    opening = [
        thread.title,
        *(post.text[slice(*s)] for post in thread.posts[:1] for s in post.sentences),
    ]
    names = list(dict.fromkeys(identifiers(" ".join(opening))))[:_NAMES_TRIED]
    committed = ties.in_repository(store)
    holders = (keywords.threads_with(store.db, name) - committed for name in names)
    return {other for threads in holders if len(threads) <= _RARE for other in threads} - {id}


def is_later(thread: Thread, other: Thread) -> bool:
    """Whether it was raised after the other, and not settled before it."""
    after = (thread.created or "") > (other.created or "")
    return after and (thread.ending == "open" or date_of(thread) >= date_of(other))


def date_of(thread: Thread) -> str:
    """When its matter was settled, or else raised."""
    return thread.closed or thread.created or ""
