import io
import json

import pytest

from whyso.retrieval.sources import json_entries as module
from whyso.retrieval.sources.json_entries import json_entries

ENTRIES = [{"a": 'é "x" \\ 😀' * 5, "b": [1.5e10, None, {"c": True}], "pulls": []}, {"d": -12345}]
ONE, OTHER = map(json.dumps, ENTRIES)


@pytest.mark.parametrize(
    "text",
    [
        f"[{ONE},\n {OTHER}]",
        f"{ONE}\r\n\ufeff{OTHER}\n",
        f"[[{ONE}], [], [{OTHER}]]",
        f'{{"total": 2, "issues": [{ONE}, {OTHER}], "names": {{}}}}',
        f'[{{"issues": [{ONE}]}}, {{"issues": [{OTHER}]}}]',
        f'{{"issues": [{ONE}], "pulls": [{OTHER}]}}',
        f'{{"pulls": [{OTHER}], "issues": [{ONE}]}}',
    ],
)
def test_the_entries_are_the_same_wherever_a_chunk_ends(monkeypatch, text):
    for size in range(1, 60):
        monkeypatch.setattr(module, "_CHUNK", size)
        assert list(json_entries(io.StringIO(text))) == ENTRIES


@pytest.mark.parametrize("opening", ["[", "[[", '{"issues": [', '{"issues": [], "pulls": ['])
def test_an_entry_is_given_before_the_rest_is_read(monkeypatch, opening):
    monkeypatch.setattr(module, "_CHUNK", 200)
    monkeypatch.setattr(module, "_LARGEST_SEARCH_PAGE", 300)
    text = io.StringIO(opening + f"{ONE}," * 100)
    assert next(json_entries(text)) == ENTRIES[0] and text.tell() < 1000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"a": 1},\n{"a": "cut', "ends too early, line 2"),
        ('[{"a": 1},\n{"a": 2}', "ends too early, line 2"),
        ('[{"a": 1},\n\n{"a": oops}' + " " * 500, "Expecting value, line 3"),
        ('[{"a": 1},\n{"a": "' + "x" * 500, "one value is over"),
    ],
)
def test_damage_is_named_with_its_line_after_the_entries_before_it(monkeypatch, text, cause):
    monkeypatch.setattr(module, "_CHUNK", 4)
    monkeypatch.setattr(module, "LARGEST_VALUE", 100)
    entries = json_entries(io.StringIO(text))
    assert next(entries) == {"a": 1}
    with pytest.raises(ValueError, match=cause):
        list(entries)


def test_a_raw_tab_in_a_string_is_allowed():
    assert list(json_entries(io.StringIO('{"a": "x\ty"}'))) == [{"a": "x\ty"}]
