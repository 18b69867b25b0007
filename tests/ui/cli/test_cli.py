import os
import subprocess
import sys
from pathlib import Path

import pytest
from clones import Repo
from helpers import DEMO, POLLING, jira_issue, saved

from whyso.errors import WhysoError
from whyso.settings import LONGEST_QUESTION, load_settings

TOO_LONG = "why " * LONGEST_QUESTION
QUOTE_KEYS = {"id", "thread", "post", "start", "end", "text", "author", "date", "url", "maintainer"}
THREAD_KEYS = {
    "key",
    "source",
    "title",
    "url",
    "state",
    "closed",
    "versions",
    "continued_in",
    "problem",
    "solutions",
}


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["search", "polling"]])
def test_light_commands_load_no_model_library(arguments, demo_home):
    command = [sys.executable, "-X", "importtime", "-m", "whyso", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "transformers", "ctranslate2", "faiss", "langgraph", "gradio"}


def test_status_of_an_empty_store_is_zeros(cli):
    [status] = cli("status", "--json").objects()
    assert (status["threads"], status["posts"], status["sources"]) == (0, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["add", "no-such-file"], "does not exist; give a file"),
        (["add", __file__], "unknown form"),
        (["ask", "Why?"], "whyso add"),
        (["remove", "nothing"], "whyso status"),
        (["add", "~nosuchuser/a.json"], "does not exist"),
        (["remove", "~nosuchuser/a.json"], "whyso status"),
        (["ask", "Why?", "--miner", "~nosuchuser/miner"], "unknown user"),
        (["ask", TOO_LONG], "question has over 50,000 characters"),
        (["search", TOO_LONG], "over 50,000 characters"),
        (["history", TOO_LONG], "topic has over 50,000 characters"),
        (["explain", "--problem", "a", "--decision", TOO_LONG], "decision has over 50,000"),
        (["eval", "miner", "--data", "nowhere"], "--data names"),
    ],
)
def test_a_failure_is_one_line_that_says_what_to_do(cli, arguments, advice):
    code, out, err = cli(*arguments)
    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert advice in err


def test_a_line_that_is_too_long_is_refused_once_and_the_next_is_read(cli):
    long, short = cli("ask", "-", "--json", stdin=f"{TOO_LONG}\nWhy?\n").objects()
    assert "shorten it" in long["error"] and short["input"] == "Why?"


@pytest.mark.parametrize(
    "trigger", ['event == "import" and details[0] == "pydantic"', 'event == "sqlite3.connect"']
)
def test_ctrl_c_is_quiet_while_whyso_starts_and_while_a_thread_works(trigger):
    script = f"""
import runpy, signal, sys, threading
threading.Thread(target=threading.Event().wait, args=[60]).start()
sys.addaudithook(lambda event, details: {trigger} and signal.raise_signal(signal.SIGINT))
runpy.run_module("whyso", run_name="__main__")
"""
    ran = subprocess.run([sys.executable, "-c", script, "status"], capture_output=True)
    assert (ran.returncode, ran.stderr) == (130, b"")


def test_wrong_usage_exits_2(cli):
    assert cli("ask").code == cli("explain", "--strategy", "guess").code == 2


def test_add_status_and_remove(cli, tmp_path):
    assert cli("add", DEMO, tmp_path / "missing").code == 3
    [status] = cli("status", "--json").objects()
    assert (status["threads"], status["posts"], status["sources"], status["unembedded"]) == (
        12,
        52,
        1,
        0,
    )
    assert cli("sync", "--json").objects()[0]["unchanged"] == 12
    assert cli("remove", DEMO).out == "Removed 12 threads.\n"
    assert cli("status", "--json").objects()[0]["sources"] == 0


def test_questions_from_stdin_get_a_line_each_in_order(cli, demo_home):
    ran = cli("ask", "-", "--quick", "--json", stdin=f"{POLLING}\r\n\nWhy is the logo blue?\n")
    answered, declined = ran.objects()
    assert (ran.code, answered["question"], declined["status"]) == (0, POLLING, "not_recorded")
    assert set(answered) >= {"question", "status", "reasons", "threads", "analysis", "warnings"}
    assert set(answered["reasons"][0]) == QUOTE_KEYS
    assert set(answered["threads"][0]) >= THREAD_KEYS and "posts" not in answered["threads"][0]


def test_a_quick_answer_mines_its_thread_only_for_json(cli):
    cli("add", DEMO)
    out = cli("ask", POLLING, "--quick").out
    assert out.startswith(("Because", "Possibly")) and "More: whyso show PARCEL-1\n" in out
    assert cli("status", "--json").objects()[0]["mined"] == 0
    [answer] = cli("ask", POLLING, "--quick", "--json").objects()
    assert answer["threads"][0]["solutions"]
    assert set(answer) >= {"sure", "because", "choice", "outcome", "against", "also"}


def test_show_takes_keys_and_links_and_keeps_their_order(cli, demo_home):
    ran = cli("show", "https://tracker.example/browse/PARCEL-3", "PARCEL-99", "parcel-1", "--json")
    third, missing, first = ran.objects()
    assert (ran.code, third["key"], missing["input"], first["key"]) == (
        3,
        "PARCEL-3",
        "PARCEL-99",
        "PARCEL-1",
    )
    assert set(first["posts"][0]) == {"id", "author", "date", "url", "text"}


def test_a_failed_model_exits_3_with_the_recorded_answer(cli, demo_home, tmp_path):
    ran = cli("ask", POLLING, "--model", tmp_path)
    assert ran.code == 3 and "PARCEL-1" in ran.out and "the model failed" in ran.err


def test_escape_sequences_and_rich_markup_are_printed_as_text(cli, tmp_path):
    issue = jira_issue(
        summary="[bold]Cache[/bold] :smile:", description="The cache \x1b[2J is [red]big."
    )
    cli("add", saved(tmp_path / "a.json", issue))
    out = cli("search", "big").out
    assert (
        "[bold]Cache[/bold] :smile:" in out and "\\x1b[2J is [red]big" in out and "\x1b" not in out
    )


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    saved(
        tmp_path / "home" / "config.toml", '\ufeffquick = true\r\nmodel = "file"\r\nweb = true\r\n'
    )
    monkeypatch.setenv("WHYSO_MODEL", "environment")
    settings = load_settings(web=False)
    assert (settings.quick, settings.model, settings.web) == (True, "environment", False)
    saved(tmp_path / "home" / "config.toml", "qiuck = true")
    with pytest.raises(WhysoError, match=r"qiuck in .*config\.toml"):
        load_settings()


@pytest.mark.parametrize(("encoding", "shown"), [("", "кеш ✓".encode()), ("cp437", b"??? ?")])
def test_nothing_assumes_a_utf_8_console(cli, tmp_path, encoding, shown):
    cli("add", saved(tmp_path / "дані 1" / "a.json", jira_issue(summary="кеш ✓")))
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = os.environ | plain | ({"PYTHONIOENCODING": encoding} if encoding else {})
    command = [sys.executable, "-m", "whyso", "search", "cache"]
    assert shown in subprocess.run(command, env=environment, capture_output=True, check=True).stdout


def test_the_command_reference_is_current():
    command = [sys.executable, "-m", "typer", "whyso.ui.cli", "utils", "docs", "--name", "whyso"]
    made = subprocess.check_output([*command, "--title", "Commands"], encoding="utf-8")
    kept = (Path(__file__).parents[3] / "docs" / "commands.md").read_text(encoding="utf-8")
    assert made.strip() == kept.strip(), "run `make docs`"


def test_blame_with_an_empty_store_says_that_there_was_nothing_to_search(
    cli, tmp_path, monkeypatch
):
    repo = Repo(tmp_path / "parcel")
    repo.commit("Say hello", {"hello.py": "GREETING = 'hello'\n"})
    monkeypatch.chdir(repo.path)
    assert "The store holds no threads to search." in cli("blame", "hello.py:1").out
