"""The repair study: which commits count, what a model is shown, and how its reply is scored."""

import os
import subprocess
from types import SimpleNamespace

import pytest
from helpers import FakeModel, jira_issue, saved

from whyso.evals.repair.fixes import Fix, changed_function
from whyso.evals.repair.languages import LANGUAGES
from whyso.evals.repair.scores import score_of
from whyso.records import Rationale, Solution, Thread

JAVA, PYTHON = LANGUAGES[".java"], LANGUAGES[".py"]
SIZE = """\
    @SuppressWarnings({"a", "b"})
    int size(int most) throws Full, Closed {
        log("}"); // }
        Runnable check = new Runnable() { public void run() { count('{'); } };
        return most + 1;
    }"""
CACHE = f"""\
import java.util.List;
class Cache {{
    int limit = 5;
    static {{ if (on()) {{ start(); }} }}
    /** Its size. */
{SIZE}
    record Entry(int key) {{
        void record() {{ keep(7); }}
    }}
}}
"""
GET = "    @cached\n    def get(self):\n        if self.old:\n            drop()\n        return 1"
STORE = f"import os\n\nclass Store:\n    limit = 5\n\n{GET}\n\ndef other():\n    return 7\n"


@pytest.mark.parametrize(
    ("language", "source", "changes", "function"),
    [
        (JAVA, CACHE, {"+ 1": "- 1"}, SIZE),
        (JAVA, CACHE, {"+ 1": "- 1", "List": "Map", "Its size": "How big", "\n": "\r\n"}, SIZE),
        (JAVA, CACHE, {"keep(7)": "keep(8)"}, "        void record() { keep(7); }"),
        (JAVA, CACHE, {"+ 1": "- 1", "keep(7)": "keep(8)"}, None),
        (JAVA, CACHE, {"+ 1": "- 1", "= 5": "= 6"}, None),
        (JAVA, CACHE, {"start()": "stop()"}, None),
        (JAVA, CACHE, {"+ 1": "+1 /* one more */"}, None),
        (PYTHON, STORE, {"return 1": "return 2", "import os": "from a import (\n b)"}, GET),
        (PYTHON, STORE, {"        return 1": "            return 1"}, GET),
        (PYTHON, STORE, {"return 1": "return 2", "return 7": "return 8"}, None),
        (PYTHON, STORE, {"return 1": "print 1"}, None),
    ],
)
def test_a_fix_changes_the_code_of_one_function(language, source, changes, function):
    new = source
    for old, replacement in changes.items():
        new = new.replace(old, replacement)
    found = changed_function(language, source, new)
    assert (found and found[0]) == function


@pytest.mark.parametrize(
    ("language", "written", "expected"),
    [
        (JAVA, 'int f(){\nreturn g( "a b" )-1;}', (True, True, 1)),
        (JAVA, 'int f() { return g("a b") - 1; /* less */ }', (False, True, 1)),
        (JAVA, 'int f() { return g("ab") - 1; }', (False, False, pytest.approx(2 / 3))),
        (JAVA, 'int f() { return g("a b") + 1; }', (False, False, 0)),
        (PYTHON, "def f():\n\n  return 2-1\n", (True, True, 1)),
        (PYTHON, "def f():\n  return (2 -", (False, False, pytest.approx(0.5, abs=0.2))),
    ],
)
def test_a_reply_is_compared_with_the_real_fix(language, written, expected):
    java, python = 'int f() { return g("a b") + 1; }', "    def f():\n        return 2 + 1"
    before = java if language is JAVA else python
    fix = Fix("", language, before, before.replace("+", "-"), Thread(key="EX-1", title=""))
    score = score_of(fix, written)
    assert (score.exact, score.exact_code, score.edit_similarity) == expected


@pytest.fixture
def bare_repository(tmp_path):
    """Only its second commit is a fix: the others share a thread, or name none that is stored."""
    clone, source = tmp_path / "clone", CACHE
    dates = {f"GIT_{who}_DATE": "2024-01-02T10:00:01Z" for who in ("AUTHOR", "COMMITTER")}

    def git(*arguments):
        command = ["git", "-C", clone, "-c", "user.name=a", "-c", "user.email=a@example.org"]
        subprocess.run([*command, *arguments], check=True, env=os.environ | dates)

    clone.mkdir()
    git("init", "-q")
    for number, message in enumerate(["Begin", "EX-1. Mend it", "EX-2 a", "EX-2 b", "EX-9"], 1):
        saved(clone / "Cache.java", source.replace("+ 1", f"+ {number}"))
        saved(clone / "test/CacheTest.java", message)
        git("add", ".")
        git("commit", "-qm", message)
    git("clone", "-q", "--bare", ".", "../bare.git")
    return tmp_path / "bare.git"


def test_the_study_shows_only_earlier_prose_and_goes_on_after_a_failure(
    cli, importer, bare_repository, tmp_path, monkeypatch
):
    comments = ["We should add two.\n{code}\nreturn most + 2;\n{code}", "It was committed."]
    closed = {"status": {"name": "Resolved"}}
    importer.add(saved(tmp_path / "ex.json", [jira_issue("EX-1", comments, **closed)]))
    importer.add(saved(tmp_path / "other.json", [jira_issue("EX-2")]))

    def quote_all(thread):
        option = Solution(id="s", quotes=tuple(thread.sentences()), outcome="open")
        return Rationale(solutions=(option,))

    fixed = f"Here:\n```java\n{SIZE.replace('+ 1', '+2')}\n```"
    model = FakeModel(rules={"add two": TimeoutError("timed out"), "": SIZE})
    miner = SimpleNamespace(mine=quote_all)
    monkeypatch.setattr("whyso.evals.repair.study.open_miner", lambda *_: miner)
    monkeypatch.setattr("whyso.evals.repair.study.load_chat_model", lambda *_: model)
    command = ("eval", "repair", "--repo", bare_repository, "--json")
    assert "needs a large model" in cli(*command).err

    first = cli(*command, "--model", "openai:any")
    failed = first.objects()[0]["compared"]["context"]
    assert (first.code, failed["failed"], failed["exact"]) == (3, 1, None)

    model.rules, model.tasks = {"": fixed}, []
    [found] = cli(*command, "--model", "openai:any").objects()
    assert (found["fixes"], found["exact"], found["compared"]["context"]["exact"]) == (1, 0, 1)
    [task] = model.tasks
    assert "Title of EX-1" in task and "We should add two." in task
    assert not any(later in task for later in ("most + 2", "committed", "Resolved"))
    kept = (tmp_path / "home/evals").rglob("*.json")
    assert not any("Runnable" in file.read_text(encoding="utf-8") for file in kept)
