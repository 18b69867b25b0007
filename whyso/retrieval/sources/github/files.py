"""GitHub's JSON as backup tools, the REST API and the gh command write it."""

from collections.abc import Iterator
from typing import Any

from whyso.records import Notice, Thread
from whyso.retrieval.sources.forms import FileReader
from whyso.retrieval.sources.github.dumps import Dump, is_piece
from whyso.retrieval.sources.github.threads import read_backup, read_node
from whyso.retrieval.sources.omissions import Omissions


class GitHubReader(FileReader):
    forms = "GitHub's JSON"

    def __init__(self, omissions: Omissions) -> None:
        super().__init__(omissions)
        self._dump: Dump | None = None

    def takes_item(self, item: dict[str, Any]) -> bool:
        is_node = "number" in item or {"url", "title"} <= item.keys()
        return is_node or is_piece(item) or _is_backup(item)

    def read_item(self, item: dict[str, Any], where: str) -> Iterator[Thread]:
        if is_piece(item):
            self._dump = self._dump or Dump(self.omissions)
            self._dump.put_aside(item, where)
        elif _is_backup(item):
            yield read_backup(item)
        else:
            yield read_node(item, self.omissions)

    def finish(self) -> Iterator[Thread | Notice]:
        if self._dump:
            yield from self._dump.threads()


def _is_backup(item: dict[str, Any]) -> bool:
    return isinstance(item.get("pull"), dict) or isinstance(item.get("issue"), dict)
