"""The folder that holds a store. It may hold private threads, so it is for its owner alone."""

from contextlib import suppress
from pathlib import Path

INDEX_FILE = "index.npz"
UPLOADS = "uploads"


def make_private(store: Path) -> None:
    """Makes the folder and the store's file if they are missing, and closes both to others."""
    home = store.parent
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Only a new file is opened here, since closing a file drops this process's locks on it.
    # SQLite gives its log the permissions of this file.
    with suppress(FileExistsError):
        store.touch(mode=0o600, exist_ok=False)
    entries = list(home.iterdir())
    own = [e for e in entries if e.name.startswith(store.name) or e.name in (INDEX_FILE, UPLOADS)]
    # A folder that the user keeps other things in is not whyso's to close.
    is_shared = any(entry not in own and entry.name != "config.toml" for entry in entries)
    for path in own if is_shared else [home, *own]:
        # It may have just been deleted, or be another user's, or lie on a disk without permissions.
        with suppress(OSError):
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


def delete_upload(home: Path, location: str) -> None:
    """Deletes a source's file if it is whyso's own copy of an upload, and no other file."""
    file, uploads = Path(location), (home / UPLOADS).resolve()
    if file.parent.parent == uploads:
        file.unlink(missing_ok=True)
        with suppress(OSError):  # The same content may have been uploaded under another name.
            file.parent.rmdir()
