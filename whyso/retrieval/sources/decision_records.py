"""A Markdown decision record, in MADR's or Nygard's form, as a Thread of one post."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import yaml

from whyso.records import DESCRIPTION, Ending, Link, Thread
from whyso.retrieval.sources.forms import File, FileReader
from whyso.retrieval.sources.posts import make_post, make_thread

_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?)\n---\n", re.DOTALL)
_TITLE = re.compile(r"^# +(?:\d+\. +)?(.+)$", re.MULTILINE)
_DECISION = re.compile(r"^#{2,3} +Decision\b", re.MULTILINE | re.IGNORECASE)
_STATUS = re.compile(r"^## +Status\s+([^#]*)", re.MULTILINE | re.IGNORECASE)
_SUPERSEDED = re.compile(r"super[sc]eded\s+by\b", re.IGNORECASE)
_RECORD_LINK = re.compile(r"\]\((?:\./)?([\w.-]+)\.md\)")
_ENDINGS: dict[str, Ending] = {"accepted": "done", "rejected": "dropped", "deprecated": "closed"}


class DecisionRecordReader(FileReader):
    forms = "Markdown decision records with a 'Decision' heading"

    def takes_file(self, file: File) -> bool:
        return not file.is_json and bool(_TITLE.search(file.text) and _DECISION.search(file.text))

    def read_file(self, file: File) -> Iterator[Thread]:
        yield _read_record(file.name, file.text)


def _read_record(name: str, text: str) -> Thread:
    text = text.replace("\r\n", "\n")
    front = _FRONT_MATTER.match(text)
    body = text[front.end() :] if front else text
    try:
        fields: dict[str, Any] = dict(yaml.load(front[1], yaml.BaseLoader) or {}) if front else {}
    except yaml.YAMLError as error:
        raise ValueError("its front matter is not YAML") from error

    def field(*names: str) -> str:
        opening = body.partition("\n## ")[0]
        line = re.search(rf"(?im)^[*-]? *(?:{'|'.join(names)}): *(.+)$", opening)
        value = next((fields[n] for n in names if fields.get(n)), line[1] if line else "")
        names_only = value if isinstance(value, list) else [value]
        return ", ".join(part for part in names_only if isinstance(part, str)).strip()

    section = _STATUS.search(body)
    status = field("status") or (section[1].strip() if section else "")
    superseded = _SUPERSEDED.search(status)
    state = "superseded" if superseded else re.split(r"\W", status.lower())[0]
    successors = _RECORD_LINK.findall(status[superseded.end() :])[:1] if superseded else []
    date = re.search(r"\d{4}-\d\d-\d\d", field("date"))
    post = make_post(
        id=DESCRIPTION,
        author=field("decision-makers", "deciders"),
        date=date[0] if date else None,
        url=None,
        body=body,
        markup="markdown",
    )
    # A record that states a decision and no status is in force.
    ending = _ENDINGS.get(state, "done" if superseded or not state else "open")
    return make_thread(
        key=PurePath(name.rpartition(": ")[2]).stem,
        title=_TITLE.findall(body)[0],
        kind="record",
        state=state,
        ending=ending,
        closed=post.date if ending != "open" else None,
        posts=[post],
        links=[
            *(Link(kind="continued_in", key=key) for key in successors),
            *(Link(kind="relates", key=key) for key in _RECORD_LINK.findall(body)),
        ],
    )
