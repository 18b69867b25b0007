import json

from helpers import saved
from labelled_threads import label_of, plain_thread

from whyso.retrieval.sources.plain import read_plain


def test_users_train_a_miner_on_their_own_threads_and_use_it(cli, tmp_path):
    texts = [
        "The cache grows without bound.",
        "Let us cap it at 100 entries.",
        "A cap would evict hot entries.",
    ]
    item = {"key": "T-1", "title": "Bound the cache", "posts": [{"text": text} for text in texts]}
    solution = {
        "sentences": [1],
        "outcome": "open",
        "arguments": [{"stance": "con", "sentences": [2]}],
    }
    row = json.dumps(label_of(read_plain(item), [solution]))
    corpus = saved(tmp_path / "corpora" / "mine.json", item)
    saved(tmp_path / "labelled" / "threads" / "train.jsonl", "\n".join([row] * 16))
    saved(tmp_path / "labelled" / "threads" / "dev.jsonl", row)
    base = "sentence-transformers/all-MiniLM-L6-v2"
    trained = cli("train", "--data", tmp_path, "--out", tmp_path / "own", "--base", base, "--json")
    scored = cli(
        "eval", "miner", "--data", tmp_path, "--split", "dev", "--miner", tmp_path / "own", "--json"
    )
    assert trained.objects()[0]["design_f1"] == scored.objects()[0]["design_f1"] == 1
    cli("add", corpus)
    [shown] = cli("show", "T-1", "--miner", tmp_path / "own", "--json").objects()
    assert [quote["text"] for quote in shown["solutions"][0]["quotes"]] == [texts[1]]


def test_training_needs_a_thread_with_a_solution(cli, tmp_path):
    item = {"key": "T-1", "title": "Thanks", "posts": [{"text": "Thanks a lot."}]}
    saved(tmp_path / "corpora" / "mine.json", item)
    for split in ("train", "dev"):
        saved(tmp_path / f"labelled/threads/{split}.jsonl", label_of(plain_thread("Thanks."), []))
    code, _, err = cli("train", "--data", tmp_path, "--out", tmp_path / "own")
    assert code == 1 and "no labelled thread has a solution" in err
