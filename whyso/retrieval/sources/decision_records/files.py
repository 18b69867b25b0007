"""Reads each decision record as a Thread of one post."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from whyso.records import DESCRIPTION, Link, Notice, Post, Thread
from whyso.retrieval.sources.decision_records.fields import fields_in, split_front_matter
from whyso.retrieval.sources.decision_records.status import SUPERSEDED, Status, status_of
from whyso.retrieval.sources.decision_records.templates import is_blank
from whyso.retrieval.sources.forms import File, FileReader
from whyso.retrieval.sources.links import FOLDER
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import converted_again, make_post, make_thread, with_posts
from whyso.text.record import DECISION, USUAL_SECTIONS, Section, sections_of
from whyso.text.words import well_formed

_DECISION_LINE = re.compile(r"^.{0,20}decision", re.MULTILINE | re.IGNORECASE)
_NUMBER_OF_TITLE = re.compile(r"^\d+\. +")
_RECORD_FILE = re.compile(r"(?<![^\s(<\[\"'])([^\s()<>\[\]\"']+\.(?:md|markdown))\b")
_RELATIVE_LINK = re.compile(r"\]\(([^\s():\]]+\.md)[)#]")
_RECORD_NUMBER = re.compile(r"^\D*(\d{1,5})(?!\d)")
_NUMBER_IN_STATUS = re.compile(r"\bby\W+(?:(?:adr|record|decision)\W*)?(\d{1,5})(?!\d)", re.I)


class _Record(NamedTuple):
    path: PurePosixPath
    title: str
    status: Status
    post: Post


class DecisionRecordReader(FileReader):
    """Holds the records back until all are read, since a key depends on the other files' names."""

    forms = "Markdown decision records with a 'Decision' heading"

    def __init__(self, omissions: Omissions) -> None:
        super().__init__(omissions)
        self._records: dict[PurePosixPath, _Record] = {}

    def takes_file(self, file: File) -> bool:
        if _is_own_index(file):
            return True
        # The search spares parsing a large file of some other kind.
        if file.is_json or not _DECISION_LINE.search(file.text):
            return False
        # A file whose first heading is "Decisions" is the list of the records.
        return any(map(_is_about_the_decision, sections_of(_text_of(file))[2:]))

    def read_file(self, file: File) -> Iterator[Notice]:
        if _is_own_index(file):
            return
        path = _path_of(file)
        front_matter, body = split_front_matter(_text_of(file))
        sections = sections_of(body)
        fields = fields_in(sections)
        fields |= {
            name: value for name, value in front_matter.items() if value or name not in fields
        }
        title = _title_in(sections) or fields.get("title") or path.stem
        if is_blank(path.stem, title, fields, sections):
            text = f"{file.name} is a blank template for decision records, and was left out"
            yield Notice(code="template_left_out", text=text)
            return
        date = re.search(r"\d{4}-\d\d-\d\d", fields.get("date", ""))
        post = make_post(
            id=DESCRIPTION,
            author=fields.get("decision makers") or fields.get("deciders"),
            date=date[0] if date else None,
            url=None,
            body=body,
            markup="record",
        )
        self._records[path] = _Record(path, title, status_of(fields, sections), post)

    def finish(self) -> Iterator[Thread]:
        keys = _Keys(list(self._records))
        for path, title, status, post in self._records.values():
            successor = keys.successor(path, status.replaced_by)
            related = [keys.linked(path, link) for link in _RELATIVE_LINK.findall(post.raw)]
            tracker, tracker_id = _place(path)
            yield make_thread(
                key=keys.of[path],
                tracker=tracker,
                tracker_id=tracker_id,
                former_keys=(path.stem,) if keys.of[path] != path.stem else (),
                title=title,
                kind="record",
                state=status.state,
                ending=status.ending,
                closed=post.date if status.ending != "open" else None,
                posts=[post],
                links=[
                    *([Link(kind="continued_in", key=successor)] if successor else []),
                    *(Link(kind="relates", key=key) for key in related if key != keys.of[path]),
                ],
            )


def place_of(file: File) -> tuple[str, str]:
    """The `tracker` and `tracker_id` of the record in this file."""
    return _place(_path_of(file))


def record_read_again(thread: Thread) -> Thread:
    """A stored record as it would be read today, as far as its body tells.

    The front matter is not stored, so a status that is not in the body stays as it is.
    """
    post = converted_again(thread.posts[0].model_copy(update={"markup": "record"}))
    sections, links = sections_of(post.raw), list(thread.links)
    status = status_of(fields_in(sections), sections)
    if status.state or not thread.state:
        closed = post.date if status.ending != "open" else None
        update = {"state": status.state, "ending": status.ending, "closed": closed}
        thread = thread.model_copy(update=update)
    if thread.state != SUPERSEDED:
        links = [link for link in links if link.kind != "continued_in"]
    elif not thread.continued_in and (file := _RECORD_FILE.search(status.replaced_by)):
        links.append(Link(kind="continued_in", key=PurePosixPath(file[1]).stem))
    return with_posts(thread, [post], links)


class _Keys:
    """A key is the file's name without its extension, after as many folders as tell it apart."""

    def __init__(self, paths: list[PurePosixPath]) -> None:
        names = {path: _names_for(path) for path in paths}
        # The store takes keys that differ only in their capitals for the same.
        uses = Counter(name.lower() for own in names.values() for name in set(own))
        self.of: dict[PurePosixPath, str] = {}
        self._numbered: dict[int, list[PurePosixPath]] = defaultdict(list)
        for place, (path, own) in enumerate(names.items(), 1):
            unique = (name for name in own if uses[name.lower()] == 1)
            self.of[path] = next(unique, f"{path.stem}-{place}")
            if number := _RECORD_NUMBER.search(path.stem):
                self._numbered[int(number[1])].append(path)

    def linked(self, path: PurePosixPath, link: str) -> str:
        """The key of the record that a link in the file at `path` leads to."""
        target = PurePosixPath(posixpath.normpath(path.parent / unquote(link)))
        return self.of.get(target, target.stem)

    def successor(self, path: PurePosixPath, status: str) -> str | None:
        """The key of the record that a status names, by its file or as in `by ADR-12`."""
        if link := _RECORD_FILE.search(status):
            return self.linked(path, link[1])
        number = _NUMBER_IN_STATUS.search(f"by {status}")
        others = [p for p in self._numbered[int(number[1])] if p != path] if number else []
        found = [other for other in others if other.parent == path.parent] or others
        return self.of[found[0]] if len(found) == 1 else None


def _names_for(path: PurePosixPath) -> list[str]:
    """The shortest first."""
    folders = path.parent.parts[1:]
    return [
        "/".join([*folders[start:], name])
        for start in range(len(folders), -1, -1)
        for name in (path.stem, path.name)
    ]


def _place(path: PurePosixPath) -> tuple[str, str]:
    return f"{FOLDER}{path.parent}", path.name


def _path_of(file: File) -> PurePosixPath:
    """An archive counts as a folder."""
    path = Path(file.name.replace(": ", "/"))
    return PurePosixPath(well_formed((path.parent.resolve() / path.name).as_posix()))


def _text_of(file: File) -> str:
    return re.sub(r"\r\n?", "\n", file.text)


def _is_about_the_decision(section: Section) -> bool:
    return section.name == DECISION or (section.level > 1 and section.name.startswith("decision "))


def _title_in(sections: list[Section]) -> str:
    """The first heading of the top level, or else the first heading, unless it opens a section."""
    titles = [each for each in sections[1:] if each.level == 1 or each is sections[1]]
    titles = [each for each in titles if each.name not in USUAL_SECTIONS]
    first = min(titles, key=lambda each: each.level, default=None)
    return _NUMBER_OF_TITLE.sub("", first.heading) if first else ""


def _is_own_index(file: File) -> bool:
    """The list that `adr --all` writes beside its records. It is passed over in silence."""
    return file.name.endswith(".md") and "<!-- Written by whyso: index " in file.text
