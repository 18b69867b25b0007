from whyso.agents.rivals import decision_in
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.records import Argument, Solution
from whyso.retrieval.sources.plain import read_plain


def test_a_separate_decision_is_no_rival(demo):
    texts = [
        "Evict cache entries in least recently used order.",
        "We could evict cache entries at random instead.",
        "Random eviction throws out hot entries.",
        "Rename the logging flag to verbose.",
        "The logging flag could be called debug instead.",
    ]
    item = {"key": "T-1", "title": "Cache eviction", "posts": [{"text": text} for text in texts]}
    thread = read_plain(item)
    lru, random, against, verbose, debug = ((quote,) for quote in thread.sentences())
    objection = Argument(stance="con", quotes=against)
    solutions = (
        Solution(id="verbose", quotes=verbose, outcome="adopted"),
        Solution(id="debug", quotes=debug, outcome="open"),
        Solution(id="lru", quotes=lru, outcome="adopted"),
        Solution(id="random", quotes=random, outcome="rejected", arguments=(objection,)),
    )
    thread = thread.model_copy(update={"solutions": solutions})
    embedder = Embedder(demo.settings.cache, Reporter())
    main, other = (decision_in(thread, id, embedder) for id in (None, "verbose"))
    assert (main.solution.id, [s.id for s in main.rivals]) == ("lru", ["random"])
    assert [s.id for s in other.rivals] == ["debug"]
