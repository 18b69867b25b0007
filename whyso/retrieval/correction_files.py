"""Corrections as a file, for a team to keep in its repository.

Each line is a question in the form of the labelled blind questions, which `whyso eval answers`
reads, with the corrections themselves in one more field.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from whyso.errors import SourceError, WhysoError
from whyso.records import REPOSITORY, Added, Notice
from whyso.retrieval.sources.forms import File
from whyso.retrieval.sources.links import FOLDER
from whyso.retrieval.store import Store
from whyso.retrieval.store.corrections import Row, checked


def holds_corrections(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            file = File(str(path), stream)
            # Only a likely file is decoded, since finding an encoding takes a pass over it.
            opening = file.opening_bytes.replace(b"\0", b"")
            return b'"corpus"' in opening and b'"corrections"' in opening and _has_rows(file)
    except OSError:
        return False  # The readers of sources word that.


def write_corrections(store: Store, path: Path) -> tuple[int, int]:
    """How many it wrote, and how many that the file held before are no longer in it."""
    rows, before = store.corrections.rows(), set()
    if path.exists() and (path.is_dir() or path.stat().st_size):
        if not holds_corrections(path):
            raise WhysoError(f"{path} exists and is not a file of corrections; name another file")
        before = {row.id for row in _read(path)}
    by_question = defaultdict(list)
    for row in rows:
        by_question[row.question].append(row)
    lines = (json.dumps(_line(store, own), ensure_ascii=False) for own in by_question.values())
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        unfinished.write_bytes("".join(f"{line}\n" for line in lines).encode())
        unfinished.replace(target)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise WhysoError(f"{path} could not be written: {error.strerror}") from error
    return len(rows), len(before - {row.id for row in rows})


def read_corrections(store: Store, path: Path) -> Added:
    """All of the file, or none. A correction is known by its id, so none is added twice."""
    rows, effects = list(_read(path)), Counter[str]()
    store.db.require_writable()
    with store.db.transaction():
        for row in rows:
            known = store.corrections.named([row.id])
            if known and known[0].said() == row.said():
                effects["unchanged"] += 1
            else:
                store.corrections.put(row)
                effects["updated" if known else "added"] += 1
    kept = (own for id in {row.id for row in rows} for own in store.corrections.named([id]))
    waiting = sum(not store.corrections.correction(row).applies for row in kept)
    text = (
        f"{waiting:,} of these corrections are about threads or sentences that the store lacks; "
        "they apply once their source is added"
    )
    warnings = (Notice(code="corrections_waiting", text=text),) if waiting else ()
    return Added(source=path.name, is_corrections=True, warnings=warnings).model_copy(
        update=effects
    )


def _has_rows(file: File) -> bool:
    try:
        first = next(file.entries(), None)
    except SourceError:
        return True  # A merge has left its marks, say. Reading it names the fault.
    return isinstance(first, dict) and {"corpus", "question", "corrections"} <= first.keys()


def _read(path: Path) -> Iterator[Row]:
    form = TypeAdapter(Row)
    with path.open("rb") as stream:
        for number, line in enumerate(File(str(path), stream).entries(), 1):
            try:
                for entry in line["corrections"]:
                    fields = {"text": ""} | entry | {"question": line["question"], "edition": None}
                    known = {name: fields[name] for name in Row._fields if name in fields}
                    yield checked(form.validate_json(json.dumps(known)))
            except (KeyError, TypeError, ValidationError, WhysoError) as error:
                raise SourceError(
                    f"{path}, entry {number}, is not as `whyso correct --export` writes it "
                    f"({_fault(error)}); mend or delete that line"
                ) from error


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)


def _line(store: Store, rows: list[Row]) -> dict[str, Any]:
    """A sentence that not everybody may read is named by its digest alone."""
    corrections = [store.corrections.correction(row) for row in reversed(rows)]
    secret = {row.id for row in rows if store.corrections.is_restricted(row)}
    reasons, wrong = [], set()
    for each in corrections:
        if each.kind == "wrong":
            wrong.add(each.thread)
        elif each.quote and each.thread not in wrong and each.id not in secret:
            reasons.append(each.quote.model_dump(include={"thread", "post", "text", "author"}))
    sources = [t.source for each in corrections for t in each.threads] + [*store.coverage().sources]
    notes = [each.text for each in corrections if each.kind == "note"]
    return {
        "corpus": next(iter(sources), ""),
        "corrections": [_entry(row, is_secret=row.id in secret) for row in rows],
        "question": rows[0].question,
        "reasons": reasons,
        "answer": next(iter(notes), None),
        # A note says that the record has no reason. That a thread is wrong does not say so.
        "scored": bool(reasons or (notes and not any(row.kind == "quote" for row in rows))),
    }


def _entry(row: Row, *, is_secret: bool) -> dict[str, str]:
    left_out = {"question", "edition", *(("sentence", "body") if is_secret else ())}
    # The tracker of a clone or a folder is its path, which is another on each machine.
    trackers = {"tracker": row.tracker, "newer_tracker": row.newer_tracker}
    left_out |= {
        name for name, own in trackers.items() if own and own.startswith((REPOSITORY, FOLDER))
    }
    return {name: value for name, value in row._asdict().items() if value and name not in left_out}
