from whyso.agents.question_kinds import read_classifier
from whyso.evals.labelled import DataFolder
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.settings import Settings
from whyso.training.follow_ups import train_follow_ups


def test_the_written_questions_alone_train_a_classifier_that_loads(tmp_path):
    embedder = Embedder(Settings().cache, Reporter())
    scores = train_follow_ups(DataFolder(None), tmp_path, embedder)
    assert scores["follow_ups"] > 0.7 and scores["hard_subjects"] > 0.9 and scores["tried"] > 0.8
    questions = ["Who was opposed to that?", "Who was opposed to Perl?"]
    kinds = map(read_classifier(tmp_path).kind_of, questions, embedder.embed(questions))
    assert list(kinds) == ["objections", "own"]
