"""Reads the comments, the documents' sections and the decision records of a commit's files."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from whyso.records import DESCRIPTION, Link, Markup, Notice, Thread
from whyso.retrieval.git import GitFolder
from whyso.retrieval.remotes import Remote
from whyso.retrieval.sources.decision_records.files import DecisionRecordReader, place_of
from whyso.retrieval.sources.decoding import encoding_of
from whyso.retrieval.sources.forms import File
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.names import names_in
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import make_post
from whyso.retrieval.sources.repository.choosing import is_generated
from whyso.retrieval.sources.repository.items import has_prose, is_label, item
from whyso.retrieval.sources.repository.tree import Entry, contents_of
from whyso.retrieval.store.encoding import digest
from whyso.text.code_comments import comments_in, without_licence
from whyso.text.sections import Section, sections_in

LARGEST_FILE = 2_000_000
_MOST_LINKS = 20
_STRAY_NULS = 2  # A file with more is not text.
# Any document may have a heading about decisions, so a record must also be filed as one.
_MAY_BE_RECORD = re.compile(r"(?i)(?:\b[am]?adrs?(?:\b|_)|decision|(?:^|/)\d{3,4}-).{0,200}\.md$")


@dataclass
class Files:
    """One reading of some files of the commit `head`."""

    git: GitFolder
    top: Path
    head: str
    tracker: str
    remote: Remote | None

    def __post_init__(self) -> None:
        self._reader = DecisionRecordReader(Omissions())
        self._records: dict[tuple[str, str], Entry] = {}

    @property
    def records(self) -> list[str]:
        """The paths of the decision records that were read."""
        return [entry.path for entry in self._records.values()]

    def read(self, chosen: Sequence[tuple[Entry, Markup]]) -> Iterator[Thread | Notice]:
        markups, readable = dict(chosen), []
        for entry in markups:
            if entry.size is None:
                yield skipped(entry.path, ValueError("the clone lacks its content"))
            elif entry.size > LARGEST_FILE:
                text = f"{entry.path} is over {LARGEST_FILE // 10**6} MB, and was left out"
                yield Notice(code="large_file_left_out", text=text)
            else:
                readable.append(entry)
        for entry, content in contents_of(self.git, readable):
            try:
                yield from self._read_file(entry, content, markups[entry])
            except MALFORMED as error:
                yield skipped(entry.path, error)
        for record in self._reader.finish():
            url = self._url(self._records[record.tracker, record.tracker_id], 1, "record")
            yield record.model_copy(update={"url": url})

    def _read_file(self, entry: Entry, content: bytes, markup: Markup) -> Iterator[Thread | Notice]:
        text, doubt = _decoded(entry.path, content)
        if text.count("\0") > _STRAY_NULS or is_generated(text, markup):
            return
        yield from doubt
        text = text.replace("\0", "")
        name = PurePosixPath(entry.path).name
        if markup == "comment":
            found = comments_in(entry.path, text)
            parts = [Section(each.line, each.definition or name, each.text) for each in found]
        elif _MAY_BE_RECORD.search(entry.path) and self._reader.takes_file(
            file := self._file(entry, text)
        ):
            self._records[place_of(file)] = entry
            # A blank template is at home in a repository, so it is not worth a warning.
            list(self._reader.read_file(file))
            return
        else:
            parts = list(sections_in(name, text, markup))
            parts[:2] = [each._replace(body=without_licence(each.body)) for each in parts[:2]]
        seen: Counter[str] = Counter()
        for part in parts:
            if not is_label(part.body):
                seen[part.body] += 1
                yield from self._item(entry, part, markup, seen[part.body])

    def _item(self, entry: Entry, part: Section, markup: Markup, repeat: int) -> Iterator[Thread]:
        post = make_post(
            id=DESCRIPTION,
            author=None,
            date=None,
            url=self._url(entry, part.line, markup),
            body=part.body,
            markup=markup,
            bot=False,
            path=entry.path,
        )
        if has_prose(post):
            names = list(dict.fromkeys(each.name for each in names_in(post.raw)))[:_MOST_LINKS]
            yield item(
                post,
                kind="comment" if markup == "comment" else "document",
                state="comment in the code" if markup == "comment" else "document",
                tracker=self.tracker,
                key=f"{entry.path}:{part.line}",
                # It is known by its words, so that it is the same one when lines come in above it.
                tracker_id=f"{entry.path}:{digest(f'{repeat} {post.raw}')}",
                title=part.title,
                links=tuple(Link(kind="mentions", key=name) for name in names),
            )

    def _file(self, entry: Entry, text: str) -> File:
        """It is named as in the working tree, so it is the record that `add FOLDER` would read."""
        return File(f"{self.top}/{entry.path}", text.encode())

    def _url(self, entry: Entry, line: int, markup: Markup) -> str | None:
        if not self.remote:
            return None
        is_document = markup != "comment"
        return self.remote.line_url(self.head, entry.exact_path, line, is_document=is_document)


def path_of(thread: Thread) -> str:
    """The file that a comment or a section is in."""
    return thread.key.rpartition(":")[0]


def _decoded(path: str, content: bytes) -> tuple[str, list[Notice]]:
    """Nearly all code is UTF-8, and trying that is far quicker than asking what it is."""
    try:
        if content.count(0) <= _STRAY_NULS:
            return content.removeprefix(codecs.BOM_UTF8).decode(), []
    except UnicodeDecodeError:
        pass
    encoding = encoding_of(content)
    doubt = [] if encoding.is_sure else [encoding.doubt(path)]
    return content.decode(encoding.name, errors="replace"), doubt
