"""Keeps the files that are uploaded to the chat page, so that each export is one source."""

import filecmp
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whyso.records import Source, Thread
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.store import Store
from whyso.retrieval.store.folder import UPLOADS, delete_upload

# What a browser adds to the name of a file that it downloads again, with or without its brackets.
_COPY_NUMBER = re.compile(r" \(?\d{1,3}\)?(?=\.|$)")


@contextmanager
def kept_upload(store: Store, file: Path, uploader: str) -> Iterator[Path]:
    """Moves the file into the store's folder, over an earlier upload of the same export if any.

    It is deleted again unless it has become a source, since nobody could remove it otherwise.
    """
    home = store.db.path.parent.resolve()
    fresh = home / UPLOADS / f"{uploader[:16]}-{uuid.uuid4().hex[:8]}" / file.name
    kept = _earlier_upload(store, home, file, uploader) or fresh
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        yield Path(shutil.move(file, kept))
    finally:
        if not store.sources.at(str(kept)):
            delete_upload(home, str(kept))


def is_upload_of(source: Source, uploader: str) -> bool:
    folder = Path(source.location).parent
    return folder.parent.name == UPLOADS and folder.name.startswith(f"{uploader[:16]}-")


def _earlier_upload(store: Store, home: Path, file: Path, uploader: str) -> Path | None:
    """Anyone's with the same content, or else the uploader's own of that name.

    A colleague's export may be the older one, and would take comments out of saved answers.
    """
    sources = {Path(source.location): source for source in store.sources.listed()}
    uploads = [each for each in sources if each.parent.parent == home / UPLOADS]
    for earlier in uploads:
        if earlier.is_file() and filecmp.cmp(earlier, file, shallow=False):
            return earlier
    name = _COPY_NUMBER.sub("", file.name)
    own = (each for each in uploads if is_upload_of(sources[each], uploader))
    namesakes = (each for each in own if _COPY_NUMBER.sub("", each.name) == name)
    return next((each for each in namesakes if _can_replace(store, each, file)), None)


def _can_replace(store: Store, earlier: Path, file: Path) -> bool:
    """Many exports are called `issues.json`, so the two must have a thread in common.

    One that is cut short or damaged must have them all.
    """
    held = map(store.heading, store.copies.held_by(store.sources.at(str(earlier)) or 0))
    # An export without links names no tracker, and its keys may be no more than 1, 2 and 3.
    known = {(thread.identity, thread.created) for thread in held}
    found, is_whole = set(), True
    for item in read_path(file):
        if isinstance(item, Thread):
            found.add((item.identity, item.created))
        elif item.code == "skipped":
            is_whole = False
    return bool(known & found) and (is_whole or known <= found)
