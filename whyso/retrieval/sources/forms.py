"""Tell a file's form from its content, and read its threads."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources.github import read_archived, read_backup
from whyso.retrieval.sources.jira import read_jira_issue

KNOWN_FORMS = "Jira REST JSON, github-metadata-backup files and IETF's archive.json"

Reader = Callable[[dict[str, Any]], Thread]


def read_document(name: str, content: bytes) -> Iterator[Thread | Notice]:
    """The threads in one file. A thread that cannot be read is a Notice; the rest go on."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{name} is not JSON ({error}); whyso reads {KNOWN_FORMS}") from error
    for number, item in enumerate(_items(document), 1):
        reader = _reader_for(item)
        if reader is None and number == 1:
            raise SourceError(f"{name} is JSON of an unknown form; whyso reads {KNOWN_FORMS}")
        try:
            if reader is None:
                raise ValueError("it is not an issue or a pull request")
            yield reader(item)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            yield Notice(code="skipped", text=f"{name}: entry {number} was skipped: {cause}")


def _items(document: Any) -> list[Any]:
    if isinstance(document, dict) and isinstance(document.get("issues"), list):
        return [*document["issues"], *(document.get("pulls") or ())]
    return document if isinstance(document, list) else [document]


def _reader_for(item: Any) -> Reader | None:
    if not isinstance(item, dict):
        return None
    if "key" in item and "fields" in item:
        return read_jira_issue
    if isinstance(item.get("pull") or item.get("issue"), dict):
        return read_backup
    if "number" in item and "authorAssociation" in item:
        return read_archived
    return None
