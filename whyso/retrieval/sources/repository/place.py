"""A clone or a bare repository as a source. Only what is committed at HEAD is read."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Self

from whyso.errors import SourceError
from whyso.records import REPOSITORY, Notice, Thread
from whyso.retrieval.git import GitFolder
from whyso.retrieval.sources.live import Batch, Place, Sync
from whyso.retrieval.sources.repository.choosing import ATTRIBUTES, Chooser
from whyso.retrieval.sources.repository.commits import read_commits
from whyso.retrieval.sources.repository.exports import exports_at_top, is_folder_of_exports
from whyso.retrieval.sources.repository.files import LARGEST_FILE, Files, path_of
from whyso.retrieval.sources.repository.tree import Entry, contents_of, entries_of
from whyso.text.words import well_formed

_ITEMS_A_COMMIT = 500
# Raise this when files are chosen or cut up in another way. The next sync then reads them all.
_READING = 2


class RepositoryPlace(Place):
    """Its location is its `.git`, so that the clone's folder can also be a source of exports."""

    addresses = ""  # It is given by its path alone.

    def __init__(self, git_folder: Path) -> None:
        self._git_folder = git_folder
        self._top = git_folder.parent if git_folder.name == ".git" else git_folder
        self._git = GitFolder(self._top)

    @classmethod
    def at_path(cls, path: Path) -> Self | None:
        with suppress(OSError):  # Reading its files says what is wrong.
            if path.name == ".git" or ((path / "HEAD").is_file() and (path / "objects").is_dir()):
                return cls(path)
            if (path / ".git").exists() and not is_folder_of_exports(path):
                return cls(path / ".git")
        return None

    @property
    def name(self) -> str:
        """The project's tracker is likely to have the plain name."""
        return well_formed(self._top.name.removesuffix(".git")) + ".git"

    @property
    def location(self) -> str:
        return str(self._git_folder)

    def changes(self, sync: Sync) -> Iterator[Batch]:
        head, remotes = self._head(), self._git.remotes()
        remote = remotes.get("origin") or next(iter(remotes.values()), None)
        # All is read again when one of these changes, as when a shallow clone is deepened.
        setting = [_READING, remote.url if remote else "", self._oldest_if_shallow()]
        last = sync.cursor.get("head") if sync.cursor.get("setting") == setting else None
        last = last if last and self._git.is_ancestor(last, head) else None
        projects = [f"{each.host}/{each.project}" for each in remotes.values()]
        if last == head:
            yield Batch(cursor={"projects": projects})
            return
        entries = entries_of(self._git, head)
        changed = self._changed(entries, last, sync.cursor.get("records", []))
        chooser, tracker = self._chooser(entries), REPOSITORY + well_formed(self.location)
        chosen = [
            (entry, markup)
            for path, entry in entries.items()
            if (changed is None or path in changed) and (markup := chooser.markup_of(path))
        ]
        files = Files(self._git, self._top, head, tracker, remote)
        commits = read_commits(self._git, f"{last}..{head}" if last else head, tracker, remote)
        found = chain(
            commits, files.read(chosen), () if sync.last_cursor else self._advice(projects)
        )
        while items := list(islice(found, _ITEMS_A_COMMIT)):
            threads = [each for each in items if isinstance(each, Thread)]
            notices = [each for each in items if isinstance(each, Notice)]
            # After a reading that was cut short, the store matches no one commit.
            yield Batch(threads, {"head": None, "projects": projects}, notices)

        def is_gone(thread: Thread) -> bool:
            if thread.kind == "commit":
                return not last
            return changed is None or thread.kind == "record" or path_of(thread) in changed

        cursor = {"head": head, "setting": setting, "records": files.records, "projects": projects}
        yield Batch(cursor=cursor, gone=is_gone)

    def _head(self) -> str:
        if not self._git_folder.exists():
            raise SourceError(f"{self._git_folder} does not exist; was the clone moved?")
        # In a folder that only looks like a repository, git would read the one around it.
        if self._git.run("rev-parse", "--show-prefix").strip():
            raise SourceError(f"{self._git_folder} is not a git repository")
        head = self._git.run("rev-parse", "-q", "--verify", "HEAD^{commit}", may_find_nothing=True)
        if not head:
            raise SourceError(
                f"{self._top} has no commit at HEAD, and whyso reads only what is committed"
            )
        return head.strip()

    def _oldest_if_shallow(self) -> str:
        is_shallow = self._git.is_shallow()
        return self._git.run("rev-list", "--max-parents=0", "HEAD", "--") if is_shallow else ""

    def _changed(
        self, entries: dict[str, Entry], last: str | None, records: list[str]
    ) -> set[str] | None:
        """The paths to read again, or None for all. A record's key depends on the other records."""
        with suppress(SourceError):  # A partial clone may lack the older files.
            before = entries_of(self._git, last) if last else {}
            paths = {entry.path for entry in {*entries.values()} ^ {*before.values()}}
            if last and not any(path.endswith(ATTRIBUTES) for path in paths):
                return paths | {*records}
        return None

    def _chooser(self, entries: dict[str, Entry]) -> Chooser:
        found = [entry for path, entry in entries.items() if f"/{path}".endswith(f"/{ATTRIBUTES}")]
        found = [entry for entry in found if entry.size and entry.size <= LARGEST_FILE]
        contents = contents_of(self._git, found)
        return Chooser({entry.path: text.decode(errors="replace") for entry, text in contents})

    def _advice(self, projects: list[str]) -> Iterator[Notice]:
        if self._git.is_shallow():
            text = "is shallow, so its older commits are missing; `git fetch --unshallow` gets them"
            yield Notice(code="shallow_clone", text=f"{self.name} {text}")
        if not projects:
            text = "has no remote, so nothing links to a forge, and a bare #12 may not be followed"
            yield Notice(code="no_remote", text=f"{self.name} {text}")
        for export in exports_at_top(self._top):
            text = (
                f"{export} holds threads, which are no part of the repository; add it by its name"
            )
            yield Notice(code="export_left_out", text=well_formed(text))
