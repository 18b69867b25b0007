from whyso.evals.reversals import shipped_pairs
from whyso.records import Post, Thread
from whyso.training.reader.own_labels import digest
from whyso.training.reversals import LabelledPair, examples_of, labelled_pairs


def test_no_thread_that_is_scored_is_trained_on():
    scored, taught = (
        {key for pair in pairs for key in (pair.earlier, pair.later)}
        for pairs in (shipped_pairs(), labelled_pairs())
    )
    assert scored and taught and not scored & taught


def test_of_a_reversal_only_the_labelled_sentence_is_taught(demo):
    text, spans = "See AB-1. This undoes AB-1.", [(0, 9), (10, 27)]
    post = Post(id="1", author="ann", date=None, url=None, text=text, sentences=spans)
    threads = {
        "AB-1": Thread(key="AB-1", title="A"),
        "AB-2": Thread(key="AB-2", title="B", posts=[post]),
    }
    sentence = ("1", 10, 27, digest("This undoes AB-1."))
    pair = LabelledPair(
        corpus="c", earlier="AB-1", later="AB-2", kind="reverted", sentence=sentence
    )
    [example] = examples_of(pair, threads, demo._search.embedder)
    assert example.kind == "reverted" and "in_later before undoe" in example.features
