"""Which numbers in a post are links to other threads."""

import pytest
from closed_threads import closed
from helpers import saved

from whyso.records import Link
from whyso.retrieval.store import Store
from whyso.retrieval.store.threads import write_thread

TRACE = "It crashes since #3:\n\n```\n#1 evict\n#2 main\n```"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (TRACE, "mentions o/r#3"),
        ("It crashes.\n#1 0x55d5 in evict\n#2  main (argc=1) at a.c:3", ""),
        ("As #2 says:\n\n    #1 evict\n    #2 main", "mentions o/r#2"),
        ("<!-- Such as: Fixes #2 -->\nIt grows, unlike in #22.", "mentions o/r#22"),
        ("**Fixes #2**\n\n- #3\n\n## After #4", "fixes o/r#2 mentions o/r#3 mentions o/r#4"),
        ("```\n// https://github.com/o/r/issues/2\n```", "mentions o/r#2"),
    ],
)
def test_a_number_that_was_pasted_or_is_hidden_is_no_link(
    store, importer, tmp_path, body, expected
):
    importer.add(saved(tmp_path / "a.json", closed(number=9, body=body)))
    assert " ".join(f"{link.kind} {link.key}" for link in store.heading(1).links) == expected


def test_an_older_store_loses_such_links(store, importer, tmp_path):
    importer.add(saved(tmp_path / "a.json", closed(number=9, body=TRACE)))
    thread = store.thread(1)
    links = (*thread.links, *(Link(kind="mentions", key=key) for key in ("o/r#1", "o/r#8")))
    write_thread(store.db, 1, thread.model_copy(update={"links": links}), thread)
    store.db.rows("UPDATE threads SET conversion = 0")
    assert [link.key for link in Store(tmp_path / "home").heading(1).links] == ["o/r#3", "o/r#8"]
