from whyso.agents.rewordings.matcher import TUNING, question_embedder
from whyso.evals.labelled import DataFolder
from whyso.progress import Reporter
from whyso.training.question_embedder import batches_of, tune_embedder


def test_tuning_brings_the_forms_of_a_question_together(tmp_path):
    pairs = [("why poll", "Why are cats black?"), ("why cats", "Why do workers poll?")]
    tune_embedder([pairs] * 8, tmp_path / TUNING, Reporter())
    embedder = question_embedder(tmp_path, Reporter(), tmp_path)
    short, long = (embedder.embed(forms) for forms in zip(*pairs, strict=True))
    assert (short @ long.T).argmax(axis=1).tolist() == [0, 1]


def test_the_questions_that_set_the_thresholds_are_not_tuned_on():
    rows = DataFolder(None).questioned("train")
    assert batches_of(rows, ()) and not batches_of(rows, {row.corpus for row in rows})
