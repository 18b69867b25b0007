"""Which words the keyword indexes find."""

import pytest
from helpers import saved

from whyso.retrieval.keywords import best_threads, exact_matches, query_terms

TEXTS = {
    "JA-1": "ディスクが一杯です。容量を節約できるのでgzipで圧縮します。",
    "ZH-1": "我们用Redis做缓存，因为压力很大。",
    "TH-1": "เราบีบอัดไฟล์เพื่อประหยัดพื้นที่",
    "KO-1": "로그를 zstd로 압축합니다.",
    "CS-1": "It has plug-ins. We write it in C#, on .NET.",
    "CPP-1": "We write it in C++17, with notepad++.",
    "C-1": "We write the driver in C, because the kernel needs it, and the net does too.",
}


@pytest.fixture
def found(importer, store, tmp_path):
    items = [{"key": key, "title": "A choice", "posts": [{"text": t}]} for key, t in TEXTS.items()]
    importer.add(saved(tmp_path / "threads.json", items))
    return lambda text: exact_matches(store, text, 10).matches


def test_each_word_is_found_and_quoted_where_it_stands(found):
    for word, key in {
        "圧縮": "JA-1",
        "gzip": "JA-1",
        "gzipで圧縮": "JA-1",
        "缓存": "ZH-1",
        "Redis": "ZH-1",
        "บีบอัด": "TH-1",
        "압축": "KO-1",
        "zstd": "KO-1",
        "C#": "CS-1",
        "C++": "CPP-1",
        "notepad": "CPP-1",
    }.items():
        [match] = found(word)
        assert match.thread.key == key and word in match.quote.text
    assert found("縮圧") == found("F#") == ()


def test_a_word_as_it_was_typed_comes_first(found):
    assert [found(word)[0].thread.key for word in ("c", ".net")] == ["C-1", "CS-1"]


def test_a_question_finds_such_words_too(found, store):
    for question, key in {"なぜログを圧縮するのですか": "JA-1", "Why C++?": "CPP-1"}.items():
        [best] = best_threads(store.db, query_terms(question), 1)
        assert store.heading(best).key == key
    assert query_terms("Why is maxSize 10, as in PR#12?") == [
        "maxsize",
        "10",
        "pr",
        "12",
        "max",
        "size",
    ]
