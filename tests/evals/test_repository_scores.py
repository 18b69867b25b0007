from clones import Repo

from whyso.evals.answers.systems import Reply
from whyso.evals.repository import LABELS, CodeQuestion, Labels, Place, code_counts
from whyso.retrieval.git import GitFolder

WHY = "Proxies drop the sockets that stay idle."
CODE = f"// We poll for the next job. {WHY}\nint poll;\n"


def test_a_reason_counts_only_where_it_was_labelled(tmp_path, importer, store):
    repo = Repo(tmp_path / "clone")
    repo.commit("Begin", {"a.c": CODE, "b.c": CODE})
    importer.add(repo.path)
    place = Place(file="a.c", start=CODE.index(WHY), end=CODE.index("\n"))
    question = CodeQuestion(repository="clone", question="Why poll?", reasons=(place,))

    def scored(key, sentence):
        quote = store.thread(store.find_one(key)).sentences()[sentence]
        reply = Reply(answered=True, reasons=(quote,))
        counts = code_counts(question, reply, GitFolder(repo.path), store)
        return counts["lead"], counts["reason@1"]

    assert [scored("a.c:1", 1), scored("a.c:1", 0), scored("b.c:1", 1)] == [(1, 1), (1, 0), (0, 0)]


def test_the_shipped_labels_are_whole():
    labels = Labels.model_validate_json(LABELS.read_bytes())
    assert (len(labels.questions), len(labels.tracker_sample)) == (40, 100)
    assert {question.repository for question in labels.questions} == set(labels.repositories)
