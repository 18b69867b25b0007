"""Saved replies of GitLab's REST API. Notes may be inside their thread or in other files."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from whyso.records import Notice, Thread
from whyso.retrieval.sources.forms import FileReader, with_whole_numbers
from whyso.retrieval.sources.gitlab.threads import (
    gitlab_thread,
    is_merge_request,
    name_of,
    notes_in,
)
from whyso.retrieval.sources.links import ThreadName
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import SOME_COMMENTS, Omissions
from whyso.retrieval.sources.pieces import Pieces

Json = dict[str, Any]

# The lists in which glab, Perceval and people's own scripts put a thread's notes.
_INLINE = ("notes", "Notes", "notes_data", "discussions", "Discussions")
_KINDS = {
    "Issue": "issue",
    "WorkItem": "issue",
    "MergeRequest": "merge-request",
    "Merge request": "merge-request",
}
_PARENT_IDS = ("noteable_id", "noteable_iid", "project_id")
# Projects, milestones and labels.
_NO_DISCUSSION = ({"path_with_namespace"}, {"iid", "start_date"}, {"text_color", "name"})
_OTHER_NOTES = Notice(
    code="other_comments", text="comments are not on an issue or a merge request, and were left out"
)
_WITHOUT_THREAD = Notice(
    code="no_links",
    text="threads came as GitLab's comments alone, so they have no title or link and may be from "
    "a confidential issue; put their issues and merge requests in the same folder",
)


class _Parent(NamedTuple):
    """What a note says of its thread. Older notes give only `id`."""

    kind: str
    id: int | None
    number: int | None
    project: int | None


class GitLabReader(FileReader):
    forms = "GitLab's JSON"

    def __init__(self, omissions: Omissions) -> None:
        super().__init__(omissions)
        self._threads, self._notes = Pieces(), Pieces()
        # By kind and id, and by kind and number: each thread that was read, and its project.
        self._by_id: dict[object, dict[ThreadName, object]] = defaultdict(dict)
        self._by_number: dict[object, dict[ThreadName, object]] = defaultdict(dict)

    def takes_item(self, item: Json) -> bool:
        is_other = any(fields <= item.keys() for fields in _NO_DISCUSSION)
        return _is_thread(item) or _is_notes(item) or is_other

    def read_item(self, item: Json, where: str) -> list[Thread]:
        if _is_thread(item):
            item = with_whole_numbers(item, "id", "iid", "project_id")
            name, kind = name_of(item), "merge-request" if is_merge_request(item) else "issue"
            number = int(name.key.replace("!", "#").rpartition("#")[2])
            self._by_id[kind, item.get("id")][name] = item.get("project_id")
            self._by_number[kind, number][name] = item.get("project_id")
            self._threads.put_aside(name, where, item)
        elif _is_notes(item):
            for note in notes_in([item]):
                parent = _KINDS.get(note.get("noteable_type", ""))
                self.omissions.note(_OTHER_NOTES, not parent)
                if parent:
                    ids = map(with_whole_numbers(note, *_PARENT_IDS).get, _PARENT_IDS)
                    self._notes.put_aside([parent, *ids], where, note)
        return []

    def finish(self) -> Iterator[Thread | Notice]:
        for parent, places, notes in self._notes.groups():
            try:
                name = self._thread_of(_Parent(*parent))
            except MALFORMED as error:
                yield skipped(places[0], error)
            else:
                self._threads.put_aside(name, places[0], {"notes": notes})
        for name, places, pieces in self._threads.groups():
            try:
                yield self._joined(ThreadName(*name), pieces)
            except MALFORMED as error:
                yield skipped(places[0], error)

    def _thread_of(self, parent: _Parent) -> ThreadName:
        """Notes whose thread was not read, or might be one of several, get a name of their own."""
        by_id = self._by_id.get((parent.kind, parent.id), {})
        by_number = self._by_number.get((parent.kind, parent.number), {})
        for found in (by_id, by_number):
            fitting = [name for name, own in found.items() if parent.project in (None, own or None)]
            if len(fitting) == 1:
                return fitting[0]
        return ThreadName("", f"gitlab-{parent.kind}-{parent.id or parent.number}")

    def _joined(self, name: ThreadName, pieces: list[Json]) -> Thread:
        entries = (
            entry for piece in pieces for field in _INLINE for entry in _listed(piece, field)
        )
        notes = sorted(
            (with_whole_numbers(n, "id", "reply_to") for n in notes_in(entries)), key=_age
        )
        if not (copies := sorted(filter(_is_thread, pieces), key=_age)):
            self.omissions.note(_WITHOUT_THREAD, True)
            item = {"references": {"full": name.key}, "iid": 0, "title": name.key, "state": ""}
            thread = gitlab_thread(item, notes, self.omissions, is_whole=False)
            return thread.model_copy(update={"state": "", "kind": "comments"})
        # The count leaves out the notes that GitLab wrote itself.
        stated = with_whole_numbers(copies[-1], "user_notes_count").get("user_notes_count")
        found = len({note["id"] for note in notes if not note.get("system")})
        is_whole = stated is not None and found >= stated
        self.omissions.note(SOME_COMMENTS, not is_whole and (stated is not None or not found))
        return gitlab_thread(copies[-1], notes, self.omissions, is_whole=is_whole)


def _is_thread(item: Json) -> bool:
    return {"iid", "title"} <= item.keys() and ("author" in item or "user_notes_count" in item)


def _is_notes(item: Json) -> bool:
    """Whether it is a note or a discussion."""
    return "noteable_type" in item or "individual_note" in item


def _listed(piece: Json, field: str) -> list[Json]:
    return piece[field] if isinstance(piece.get(field), list) else []


def _age(piece: Json) -> str:
    return piece.get("updated_at") or ""
