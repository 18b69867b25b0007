"""`whyso correct`, its file, and `ask --format markdown`."""

import json

import pytest
from helpers import DEMO, POLLING

from whyso.api import Whyso
from whyso.ui.render.markdown.answer import answer_markdown

ELM = "Why is the dashboard written in Elm?"
REDIS = "Why isn't the queue kept in Redis?"


@pytest.fixture
def corrected(cli, demo_home):
    """One correction of each kind. It gives the sentence that is marked."""
    sentences = cli("correct", "--sentences", "PARCEL-1", "--json").objects()
    quote = next(each for each in sentences if "looks healthy" in each["text"])
    for arguments in (
        [POLLING, "--quote", quote["id"]],
        [ELM, "--note", "A bet \x1b[31m by <b>@ann</b>."],
        [REDIS, "--wrong", "PARCEL-1"],
        [REDIS, "--outdated", "PARCEL-3", "--newer", "PARCEL-4", "--note", "Since 2024."],
    ):
        assert cli("correct", *arguments, "--author", "Zoë").code == 0
    return quote


def test_corrections_come_first_and_are_listed_and_undone(cli, corrected):
    assert corrected["id"] in cli("correct", "--sentences", "PARCEL-1").out
    ran = cli("ask", "-", "--quick", stdin=f"{POLLING}\n{ELM}\n{REDIS}")
    marked, noted, outdated = (" ".join(each.split()) for each in ran.out.strip().split("\n\n"))
    assert ran.code == 0 and marked.startswith("Corrected On 20") and "Zoë marked" in marked
    assert marked.count(corrected["text"]) == 1
    assert noted.startswith("Team note") and '"A bet' not in noted and "\x1b" not in noted
    assert outdated.startswith("Outdated") and "now: PARCEL-4" in outdated
    listed = cli("correct", "--list", "--json").objects()
    assert [each["kind"] for each in listed] == ["outdated", "wrong", "note", "quote"]
    assert {"id", "question", "kind", "quote", "text", "author", "date"} <= listed[3].keys()
    assert listed[3]["quote"] == corrected
    assert cli("correct", "--undo", listed[0]["id"]).code == 0
    assert "no correction has the id" in cli("correct", "--undo", listed[0]["id"]).err


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ([ELM], 2, "give a QUESTION"),
        (["--note", "So."], 2, "give a QUESTION"),
        ([ELM, "--list"], 2, "just one of"),
        ([ELM, "--note", " "], 1, "give the reason"),
        (["?", "--note", "So."], 1, "give the question"),
        ([ELM, "--note", "x" * 2001], 1, "over 2,000"),
        ([ELM, "--quote", "7"], 1, "--sentences"),
        ([ELM, "--quote", "q000000000000"], 1, "no sentence"),
        ([ELM, "--wrong", "PARCEL-99"], 1, "not in the store"),
        ([ELM, "--wrong", "PARCEL-1", "--outdated", "PARCEL-3"], 1, "one thing"),
        ([ELM, "--newer", "PARCEL-1"], 1, "goes with"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_kept(cli, demo_home, arguments, code, words):
    ran = cli("correct", *arguments)
    assert ran.code == code and words in ran.err and not Whyso().corrections.listed()


def test_an_export_goes_into_another_store_once_even_before_its_threads(
    cli, corrected, tmp_path, monkeypatch, no_embedding
):
    file, ours = tmp_path / "corrections.jsonl", cli("correct", "--list", "--json").objects()
    assert cli("correct", "--export", file).code == 0
    assert "0 corrections added, 0 updated, 4 unchanged" in cli("add", file).out
    monkeypatch.setenv("WHYSO_HOME", str(tmp_path / "theirs"))
    file.write_text(file.read_text(encoding="utf-8"), encoding="utf-16", newline="\r\n")
    assert "3 of these corrections" in cli("add", file).err
    assert b"looks healthy" not in (tmp_path / "theirs" / "whyso.sqlite").read_bytes()
    assert cli("add", DEMO, file).code == 0 and Whyso().status().sources == 1
    assert cli("correct", "--list", "--json").objects() == ours
    cli("remove", DEMO)
    cli("add", DEMO)
    assert cli("correct", "--list", "--json").objects() == ours


def test_a_broken_file_adds_nothing_and_no_other_file_is_written_over(cli, corrected, tmp_path):
    file = tmp_path / "corrections.jsonl"
    cli("correct", "--export", file)
    first, second, *_ = file.read_text(encoding="utf-8").splitlines()
    cli("correct", "--undo", json.loads(first)["corrections"][0]["id"])
    assert "1 of the corrections" in cli("correct", "--export", file).err
    for broken, cause in [
        (second.replace('"note"', '"memo"'), "entry 2"),
        ("<<<<<<< HEAD", "JSON"),
    ]:
        file.write_text(f"{first}\n{broken}\n", encoding="utf-8")
        ran = cli("add", file)
        assert ran.code == 1 and cause in ran.err and len(Whyso().corrections.listed()) == 3
    file.write_text("Precious.")
    assert cli("correct", "--export", file).code == 1 and file.read_text() == "Precious."


def test_an_export_scores_the_store_as_it_answers_without_its_corrections(cli, demo_home, tmp_path):
    unlikely = Whyso().corrections.sentences("PARCEL-3")[0]
    cli("correct", POLLING, "--quote", unlikely.id)
    cli("correct", ELM, "--note", "A bet.")
    cli("correct", REDIS, "--wrong", "PARCEL-1")
    cli("correct", "--export", tmp_path / "ours.jsonl")
    ran = cli("eval", "answers", "--data", tmp_path / "ours.jsonl", "--no-baselines", "--json")
    [own] = ran.objects()
    assert own["questions"] == 2
    assert (own["blind_answered"], own["blind_reason@1"], own["blind_declined"]) == (1, 0, 1)


def test_markdown_is_what_the_page_copies(cli, corrected):
    text = cli("ask", POLLING, "--format", "markdown").out
    whyso = Whyso()
    *_, answer = whyso.stream(POLLING, early=True, conversation="one", visitor="ann")
    assert text == answer_markdown(whyso.conversations.answer(answer.saved_as).answer) + "\n"
    assert text.startswith(f"### {POLLING}\n\n- **Corrected**") and f"]({corrected['url']})" in text
    assert "`<b>@ann</b>`" in cli("ask", ELM, "--format", "markdown").out


def test_the_evaluation_runs_on_the_sample(cli):
    [report] = cli("eval", "corrections", "--split", "train", "--json").objects()
    assert set(report["compared"]) == {"note", "wrong"}
    assert report["reached_or_pointed"] > 0
