"""Whether whyso tells a later thread that undid a decision from one that merely names it."""

from pathlib import Path

from pydantic import BaseModel

from whyso.agents.reversals import Kind, undoing
from whyso.errors import SourceError
from whyso.evals.corpora import corpus_settings
from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Measure
from whyso.evals.runner import Runner
from whyso.models.encoders import Embedder
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store

# Model-labelled. No thread of these pairs is among those that the classifier learns from.
PAIRS = Path(__file__).parent / "labels" / "reversal_pairs.jsonl"
_OWN_PAIRS = "reversals.jsonl"

MEASURES: dict[str, Measure] = {
    "reversals_missed": ("missed", "reversals"),
    "mentions_stated": ("wrongly_stated", "mentions"),
    "kind_right": ("same_kind", "found"),
}


class Pair(BaseModel):
    """What the thread with the key `later` did to the decision of `earlier`."""

    corpus: str
    earlier: str
    later: str
    kind: Kind


def evaluation(runner: Runner) -> Evaluation:
    """On the data folder's own pairs if it has any, and else on those that ship with whyso."""
    data = runner.data
    pairs = data.rows(_OWN_PAIRS, Pair) if data.has(_OWN_PAIRS) else shipped_pairs()
    embedder = Embedder(runner.settings.cache, runner.reporter)
    searches = {}
    for corpus in dict.fromkeys(pair.corpus for pair in pairs):
        home = corpus_settings(data, corpus, runner.settings, runner.reporter).home
        searches[corpus] = Search(Store(home), embedder)
    systems = {"whyso": lambda pair: stated(searches[pair.corpus], pair)}
    cases = CaseSet(pairs, systems, [counted(errors, MEASURES)], "Judging pairs", seed=0)
    return Evaluation("reversals", "test", "pairs", [cases])


def shipped_pairs() -> list[Pair]:
    return [Pair.model_validate_json(line) for line in PAIRS.read_bytes().splitlines()]


def stated(search: Search, pair: Pair) -> Kind:
    """The later thread must be found, too: it is not handed to the classifier."""
    ids = [search.store.find(key) for key in (pair.earlier, pair.later)]
    if not all(ids):
        raise SourceError(f"{pair.corpus} lacks {pair.earlier} or {pair.later}, which are labelled")
    reversal = undoing(search, ids[0][0]).get(ids[1][0])
    return reversal.kind if reversal else "neither"


def errors(pair: Pair, kind: Kind) -> dict[str, float]:
    is_stated = kind != "neither"
    if pair.kind == "neither":
        return {"mentions": 1, "wrongly_stated": is_stated}
    same = kind == pair.kind
    return {"reversals": 1, "missed": not is_stated, "found": is_stated, "same_kind": same}
