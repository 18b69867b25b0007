import pytest

from whyso.retrieval.sources import kinds
from whyso.retrieval.sources.forms import FileReader
from whyso.retrieval.sources.links import Links, references
from whyso.retrieval.sources.live import Batch, Place
from whyso.retrieval.sources.plain import read_plain


@pytest.mark.parametrize(
    ("column", "base"), [("files", FileReader), ("live", Place), ("links", Links)]
)
def test_the_table_names_classes_of_the_right_sort(column, base):
    assert {issubclass(each, base) for each in kinds.classes(column)} == {True}


def test_a_kind_may_read_a_folder_by_what_changed(importer, tmp_path, monkeypatch):
    class Notebook(Place):
        name, location = "notebook", str(tmp_path)

        @classmethod
        def at_path(cls, path):
            return cls()

        def changes(self, sync):
            page = sync.cursor.get("page", 0) + 1
            thread = read_plain({"key": f"N-{page}", "title": "T", "posts": []})
            yield Batch([thread], {"page": page}, hidden=lambda old: old.key == "N-2")

    monkeypatch.setattr(kinds, "classes", lambda column: [Notebook] * (column == "live"))
    monkeypatch.setattr("whyso.retrieval.sources.links._kinds", list)
    assert [importer.add(tmp_path).added for _ in range(3)] == [1, 1, 1]
    # A full reading meets only N-1. N-2 is hidden from it, so only N-3 counts as deleted.
    assert importer.add(tmp_path, full=True).removed == 1


def test_a_thread_names_only_threads_of_its_own_kind():
    text = "See EX-2, #3 and https://github.com/ACME-1/r/pull/4."
    assert [key for _, key in references(text, "EX-1")] == ["EX-2"]
    assert [key for _, key in references(text, "o/r#1")] == ["o/r#3", "ACME-1/r#4"]
