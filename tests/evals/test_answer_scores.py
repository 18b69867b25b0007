"""`eval answers`. Scripted systems give the replies, so that each figure is known beforehand."""

import csv
import json
import shutil
from dataclasses import replace
from functools import partial

import pytest
from helpers import DEMO, saved

from whyso.api import Whyso
from whyso.errors import ModelError, SourceError
from whyso.evals.answers.question_sets import labelled_questions
from whyso.evals.answers.scoring import score_answers
from whyso.evals.answers.systems import Reply
from whyso.evals.answers.verdicts import answer_id, text_around
from whyso.evals.baselines import Found, PlainSearch
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import SAMPLE, DataFolder
from whyso.evals.results import Results
from whyso.evals.runner import Runner
from whyso.progress import Reporter
from whyso.records import Answer, Coverage
from whyso.retrieval.importing import Importer
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.plain import read_plain
from whyso.settings import Settings

SENTENCES = {thread.key: thread.sentences() for thread in read_path(DEMO)}
POLLING, DELIVERY, RETRIES = (SENTENCES[f"PARCEL-{number}"] for number in (1, 2, 5))


@pytest.fixture
def runner(tmp_path, monkeypatch):
    """Over a copy of the sample. No scripted system searches by meaning, so nothing is embedded."""
    monkeypatch.setattr(Whyso, "embed", lambda _: ())
    data = DataFolder(shutil.copytree(SAMPLE, tmp_path / "data"))
    settings = Settings(cache=tmp_path / "cache")
    return Runner(data, settings, Results(tmp_path / "results"), Reporter())


def reply(*reasons, **others):
    threads = tuple(dict.fromkeys(quote.thread for quote in reasons))
    return Reply(answered=True, threads=threads, reasons=reasons, **others)


SCRIPT = {
    "why not websockets for workers": reply(
        POLLING[4], sure=True, outcome="rejected", choice=POLLING[1], against=POLLING[2:4]
    ),
    "why no exactly-once delivery": reply(
        DELIVERY[7], DELIVERY[2], sure=True, outcome="adopted", leans_on=DELIVERY[6]
    ),
    "reason for jitter in retries": reply(POLLING[0], RETRIES[0], outcome="adopted"),
    "Why do workers fetch jobs over gRPC?": reply(POLLING[8], sure=True),
    "Why did my job run twice?": reply(DELIVERY[0]),
    "Why do retries come at odd times?": Reply(answered=False, reasons=(RETRIES[3],), sure=True),
}


def scored(runner, script=SCRIPT, **options):
    systems = {"scripted": lambda question: script.get(question.text, Reply(answered=False))}
    return score_answers(runner, "test", systems, baselines=False, **options)


def figures(report, *names):
    return [report.as_json()[name] for name in names]


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_short_set_is_each_first_question_and_the_false_premises():
    questions = labelled_questions(DataFolder(None), "dev", limit=3)
    assert [(q.text, q.answerable) for q in questions if not q.blind] == [
        ("why cap the payload size", True),
        ("why are large payloads split into chunks", False),
        ("why no job priorities", True),
    ]
    assert [q.answerable for q in questions if q.blind] == [True, True, False]


def test_each_set_has_its_own_figures_and_a_declined_question_is_a_miss(runner):
    report = scored(runner)
    names = ("lead", "reason@1", "reason@5", "answered", "declined")
    assert figures(report, *names) == [0.667, 0.333, 0.667, 1, 0.667]
    assert figures(report, *(f"blind_{name}" for name in names)) == [*[0.333] * 4, 1]
    assert figures(report, "thread@1", "thread@3", "wrongly_declined") == [0.667, 1, 0]
    assert figures(report, "questions", "mail") == [11, None]


def test_a_sure_answer_to_a_false_premise_is_counted_and_is_wrong(runner):
    assert figures(scored(runner), "sure", "sure_right") == [0.6, 0.333]


def test_marks_are_scored_only_where_the_labelled_thread_leads(runner):
    report = scored(runner)
    assert figures(report, "outcome_stated", "outcome_right") == [1, 0.5]
    assert figures(report, "choice_stated", "choice_right") == [0.5, 1]
    assert figures(report, "against_stated", "against_right") == [0.5, 0.5]


@pytest.mark.parametrize(
    ("change", "right"),
    [({"text": POLLING[4].text[:60]}, 0.333), ({"thread": "PARCEL-2"}, 0)],
)
def test_a_reason_may_be_cut_otherwise_but_must_be_from_the_same_thread(runner, change, right):
    script = {"why not websockets for workers": reply(POLLING[4].model_copy(update=change))}
    assert figures(scored(runner, script), "reason@1") == [right]


def test_a_labelled_mail_is_found_by_its_id_and_mail_is_reported_apart(runner):
    def mail(id, subject, body, header=""):
        return (
            f"From a@x.example Mon Jan  1 10:00:00 2024\nFrom: Ann <a@x.example>\n{header}"
            f"Date: Mon, 1 Jan 2024 10:00:00 +0000\nSubject: {subject}\nMessage-ID: <{id}>\n\n"
            f"{body}\n\n"
        )

    reason = "Tabs look different in every editor."
    mails = mail("1@x", "Style", "Shall we use tabs?")
    mails += mail("2@x", "No tabs, please", reason, "In-Reply-To: <1@x>\n")
    [thread] = read_path(saved(runner.data.path / "corpora/list.mbox", mails))
    label = {"thread": "2@x", "post": "2@x", "text": reason}
    saved(
        runner.data.path / "labelled/questions/blind-test.jsonl",
        {"corpus": "list", "question": "why no tabs", "reasons": [label]},
    )
    reports = scored(runner, {"why no tabs": reply(thread.sentences()[1])})
    assert thread.key == "1@x"
    assert figures(reports.mail, "questions", "blind_lead", "blind_reason@1") == [1, 1, 1]
    assert figures(reports.whole, "questions", "blind_lead") == [7, 1]
    assert runner.results.report("answers-mail") == reports.mail


def test_a_label_that_fits_no_thread_is_pointed_out(runner):
    label = {"thread": "PARCEL-99", "post": "1", "text": "It is gone."}
    saved(
        runner.data.path / "labelled/questions/blind-test.jsonl",
        {"corpus": "fictional-parcel", "question": "why", "reasons": [label]},
    )
    assert "not in the corpus count as misses: 1." in scored(runner).whole.notes[-1]


def test_an_index_that_names_no_sentence_is_an_error(runner):
    path = runner.data.path / "labelled/questions/test.jsonl"
    saved(path, path.read_text().replace('"reasons": [4, 5]', '"reasons": [40]'))
    with pytest.raises(SourceError, match=r"line 1: .*PARCEL-1 has no labelled sentence 40"):
        scored(runner)


def test_the_questions_beside_the_labelled_threads_are_scored_if_there_are_no_others(runner):
    shutil.rmtree(runner.data.path / "labelled/questions")
    script = {
        "Why is there no exactly-once delivery?": reply(DELIVERY[0], DELIVERY[3]),
        "Why are retry delays random?": reply(POLLING[4], RETRIES[0]),
    }
    names = ("questions", "thread@1", "thread@3", "reason@5", "declined", "wrongly_declined")
    assert figures(scored(runner, script), *names) == [4, 0.333, 0.667, 0.333, 1, 0.333]
    with pytest.raises(SourceError, match="has no questions for the split train"):
        score_answers(runner, "train")


def test_plain_search_gets_its_threshold_from_dev_whatever_its_corpus(runner, monkeypatch):
    shutil.copy(DEMO, runner.data.path / "corpora/other.json")
    for path in (runner.data.path / "labelled/questions").glob("*dev.jsonl"):
        saved(path, path.read_text().replace("fictional-parcel", "other"))
    on_dev = {question.text for question in labelled_questions(runner.data, "dev")}

    def search(_, question):
        return Found([], [], 2 if question in on_dev or "websockets" in question else 1)

    monkeypatch.setattr(PlainSearch, "keyword", search)
    monkeypatch.setattr(PlainSearch, "hybrid", search)
    report = score_answers(runner, "test", {"silent": lambda _: Reply(answered=False)}).as_json()
    keyword = report["compared"]["keyword"]
    assert (keyword["answered"], keyword["declined"]) == (0.333, 1)
    assert "sure" not in keyword


def test_whyso_is_asked_each_question_once_until_its_corpus_changes(runner, monkeypatch):
    asked = []

    def ask(_, question):
        asked.append(question)
        searched = Coverage(threads=12, newest=None, sources=())
        return Answer(question=question, status="answered", reasons=POLLING[4:5], searched=searched)

    monkeypatch.setattr(Whyso, "read", ask)
    one_of_each = replace(runner, limit=1)
    first, again = (score_answers(one_of_each, "test", baselines=False) for _ in range(2))
    assert first == again and figures(first, "reason@1", "compared") == [1, {}]
    assert len(asked) == 2
    saved(runner.data.corpus_path("fictional-parcel"), DEMO.read_text().replace("Merged", "Done"))
    score_answers(one_of_each, "test", baselines=False)
    assert len(asked) == 4


def test_a_models_written_answers_are_judged_and_its_failures_are_misses(runner, tmp_path):
    def system(question):
        if not question.answerable:
            raise ModelError("no reply yet")
        return Reply(answered=True, reasons=POLLING[4:5], written="Proxies.", tokens_sent=900)

    settings = runner.settings.model_copy(update={"model": "openai:large"})
    score = partial(
        score_answers,
        replace(runner, settings=settings),
        "test",
        {"whyso": system},
        baselines=False,
    )
    score(export=tmp_path / "sheet.csv")
    first, *others = rows_of(tmp_path / "sheet.csv")
    assert first["written_answer"] == "Proxies." and "labelled_answer" in first
    verdicts = "".join(f"{row['id']},no\n" for row in others) + f"{first['id']},yes\n"
    reports = score(judge=saved(tmp_path / "verdicts.csv", "id,verdict\n" + verdicts))
    found = figures(reports, "written_agrees", "either_declined", "median_tokens_sent")
    assert found == [round(1 / (len(others) + 1), 3), 0, 900]
    assert any("no reply yet" in note for note in reports.whole.notes)


def test_a_corpus_is_read_again_only_if_it_or_the_code_has_changed(runner, tmp_path, monkeypatch):
    readings, add = [], Importer.add

    def counting(*arguments, **options):
        readings.append(arguments)
        return add(*arguments, **options)

    def readings_after_opening():
        corpus_settings(runner.data, "fictional-parcel", runner.settings, Reporter())
        return len(readings)

    monkeypatch.setattr(Importer, "add", counting)
    monkeypatch.setattr("whyso.evals.corpora.PACKAGE", tmp_path / "package")
    assert readings_after_opening() == readings_after_opening() == 1
    saved(tmp_path / "package/reader/ranking.py", "changed")
    assert readings_after_opening() == 1
    saved(tmp_path / "package/text/sentences.py", "changed")
    assert readings_after_opening() == readings_after_opening() == 2
    saved(runner.data.corpus_path("fictional-parcel"), DEMO.read_text().replace("Merged", "Done"))
    assert readings_after_opening() == 3


def test_sure_answers_go_out_in_their_threads_and_come_back_as_bare_verdicts(runner, tmp_path):
    scored(runner, export=tmp_path / "out.csv")
    rows = {row["question"]: row for row in rows_of(tmp_path / "out.csv")}
    row = rows["why no exactly-once delivery"]
    assert len(rows) == 3 and row["title"].startswith("Delivery guarantee")
    assert (row["leans_on"], row["quote"]) == (DELIVERY[6].text, DELIVERY[7].text)
    assert f"ops-lead wrote:\n{DELIVERY[7].text}" in row["thread_text"]
    assert "scripted" not in json.dumps(rows)
    lines = [f"{row['id']},{'No' if 'gRPC' in q else 'yes'},a model" for q, row in rows.items()]
    verdicts = saved(tmp_path / "verdicts.csv", "\n".join(["id,verdict,judge", *lines]))
    report = scored(runner, judge=verdicts)
    assert figures(report, "sure_right", "sure_judged_right") == [0.333, 0.667]
    assert "a model" in report.whole.notes[0]
    with pytest.raises(FileExistsError):
        scored(runner, export=verdicts)


def test_sure_answers_with_no_verdict_are_counted_and_exported_alone(runner, tmp_path):
    id = answer_id("why not websockets for workers", POLLING[4].text)
    verdicts = saved(tmp_path / "verdicts.csv", f"id,verdict\n{id},yes\n")
    with pytest.raises(SourceError, match="no verdict on 2 of the 3 sure answers"):
        scored(runner, judge=verdicts, export=tmp_path / "rest.csv")
    rest = [row["id"] for row in rows_of(tmp_path / "rest.csv")]
    assert len(rest) == 2 and id not in rest


@pytest.mark.parametrize(
    ("sheet", "error"),
    [
        ("id,verdict\na1,maybe", "neither yes nor no"),
        ("id,verdict\na1,yes\na1,no", "both a yes and a no"),
        ("yes\nno", "no id column"),
    ],
)
def test_a_mistake_in_the_verdicts_is_named(runner, tmp_path, sheet, error):
    with pytest.raises(SourceError, match=error):
        scored(runner, judge=saved(tmp_path / "verdicts.csv", sheet))


@pytest.mark.parametrize("place", [0, 60, 100, 500, 999])
def test_a_long_thread_is_cut_to_its_beginning_and_the_part_around_the_quote(place):
    posts = [{"author": "ann", "text": f"This is remark number {n}."} for n in range(1000)]
    thread = read_plain({"key": "LONG-1", "title": "Long", "posts": posts})
    text = text_around(thread.sentences()[place], thread)
    near = {0, max(place - 30, 0), place, min(place + 30, 999)}
    assert 6000 <= len(text) < 6020 and all(f"number {n}." in text for n in near)


def test_the_command_scores_whyso_beside_plain_search_on_the_sample(cli):
    [report] = cli("eval", "answers", "--limit", 2, "--json").objects()
    assert (report["questions"], set(report["compared"])) == (4, {"keyword", "hybrid"})
    assert report["lead"] == 1
    table = cli("eval", "answers", "--limit", 2, "--no-baselines").out
    assert "(blind)" in table and "Keyword" not in table
