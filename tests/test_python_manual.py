import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_documented_examples_run(demo_home, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
        printed = capsys.readouterr().out.splitlines()
        assert set(re.findall(r"# prints: (.*)", example)) <= set(printed)
    assert names["answer"].status == "answered"
