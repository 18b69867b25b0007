from whyso.training.precedents import LABELS, Label, examples_of, fit


def test_a_fitted_ranker_puts_the_labelled_thread_first(demo):
    same = {
        "Run urgent jobs first": ["PARCEL-6"],
        "Notice when a worker has died": ["PARCEL-9"],
        "Stop using pickle": ["PARCEL-7"],
        "Translate the manual": [],
    }
    labels = [Label(corpus="demo", idea=idea, same=keys) for idea, keys in same.items()]
    labels.append(Label(corpus="demo", thread="PARCEL-11", partly=["PARCEL-4"]))
    examples = [example for label in labels for example in examples_of(demo._search, label)]
    ranker = fit(examples)
    for example in examples[:3]:
        assert example.credit(next(iter(ranker.chances(example.listed)))) == 1
        assert ranker.same_idea(ranker.chances(example.listed))
    assert not {"PARCEL-11", "PARCEL-12"} & {e.thread.key for e in examples[-1].listed.values()}


def test_no_thread_of_the_scored_corpora_is_trained_on():
    labels = [Label.model_validate_json(line) for line in LABELS.read_bytes().splitlines()]
    trained = {label.corpus for label in labels if label.split == "train" or label.thread}
    assert trained == {"github-rust", "github-secp256k1", "jira-zookeeper"}
