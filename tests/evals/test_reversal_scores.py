import json

from helpers import saved

from whyso.api import Whyso


def test_both_errors_are_counted_on_a_folders_own_pairs(cli, tmp_path, monkeypatch, demo):
    # The corpus's store goes into a cache of the test's own, which has no models in it.
    monkeypatch.setenv("WHYSO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Whyso, "embed", lambda _: ())
    monkeypatch.setattr("whyso.evals.reversals.Embedder", lambda *_: demo._search.embedder)
    said = {1: "It saves a query.", 2: "Reverts #1.", 3: "Builds on #1.", 4: "See the list."}
    threads = [
        {
            "key": f"o/r#{number}",
            "title": f"Change {number}",
            "state": "merged",
            "closed": f"2024-01-0{number}",
            "posts": [{"text": text, "date": f"2024-01-0{number}"}],
        }
        for number, text in said.items()
    ]
    saved(tmp_path / "corpora" / "own.json", threads)
    pairs = (
        {"corpus": "own", "earlier": "o/r#1", "later": f"o/r#{number}", "kind": kind}
        for number, kind in {2: "reverted", 3: "neither", 4: "replaced"}.items()
    )
    saved(tmp_path / "labelled" / "reversals.jsonl", "\n".join(map(json.dumps, pairs)))
    run = cli("eval", "reversals", "--data", tmp_path, "--results", tmp_path / "out", "--json")
    scores = json.loads(run.out)
    assert (scores["pairs"], scores["reversals_missed"], scores["mentions_stated"]) == (3, 0.5, 0)
