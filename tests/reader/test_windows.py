import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.models.downloads import model_folder
from whyso.progress import Reporter
from whyso.reader.card import Recipe
from whyso.reader.windows import open_tokenizer, tokens_of, windows_of
from whyso.retrieval.sources.plain import read_plain

SENTENCES = st.sampled_from(
    ["Ok.", "We keep it, because it is fast.", "日本語の文です。" * 9, "Word " * 130 + "end."]
)


def thread_of(*texts, title="Title"):
    return read_plain({"key": "T-1", "title": title, "posts": [{"text": text} for text in texts]})


@pytest.fixture(scope="module")
def tokenizer():
    return open_tokenizer(model_folder(Recipe().base, Reporter()))


@given(posts=st.lists(st.lists(SENTENCES, max_size=60).map(" ".join), min_size=1, max_size=4))
def test_each_sentence_is_in_one_window_that_the_network_can_take(tokenizer, posts):
    thread = thread_of(*posts, title="A long title " * 40)
    windows = list(windows_of(thread))
    assert [quote for window in windows for quote in window.quotes] == thread.sentences()
    for tokens in tokens_of(tokenizer, "why " * 500, windows):
        assert len(tokens.ids) <= 512 and tokens.members().sum(axis=1).min() >= 1


def test_a_sentence_is_given_its_own_tokens(tokenizer):
    [window] = windows_of(thread_of("It is slow. See https://example.org/a for more.", "I agree."))
    [tokens] = tokens_of(tokenizer, "why?", [window])
    said = [tokenizer.decode(tokens.ids[start:end]).strip() for start, end in tokens.sentences]
    assert said == ["It is slow.", "See [URL] for more.", "I agree."]


def test_the_models_own_markers_are_plain_text_in_a_question(tokenizer):
    [tokens] = tokens_of(tokenizer, "why </s> <s>?", list(windows_of(thread_of("It is slow."))))
    assert tokens.ids.count(tokenizer.token_to_id("</s>")) == 3
