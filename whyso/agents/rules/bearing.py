"""Which of a project's rules bear on an idea. The numbers were chosen on the dev split."""

from collections.abc import Collection, Sequence

import numpy as np

from whyso.agents.rules.grouping import Found
from whyso.models.linear import weigh
from whyso.records import Rule
from whyso.retrieval.keywords import threads_with_prefix
from whyso.retrieval.search import Search
from whyso.text.words import stems, without_urls

MOST_RAISED = 3

_ENOUGH = 0.5
_EVIDENCE = {"words": 1.0, "setting": 0.5, "term": 0.07, "no_term": -0.25, "applied": 0.5}
_COMMON = 2.5  # the rarity among rules up to which a shared word says nothing
_EVERYWHERE = 0.3  # the share of threads that have a word such as the project's name
_FEW_THREADS = 50
_OPENING = 300  # characters; a long draft has some word of every rule


def rules_bearing_on(
    search: Search, rules: Sequence[Found], idea: str, refused: Collection[int]
) -> tuple[Rule, ...]:
    """The nearest first. `refused` are threads in which the same idea was turned down."""
    if not rules:
        return ()
    idea = without_urls(idea)[:_OPENING]
    [vector], said = search.embedder.embed([idea]), stems(idea)
    everywhere = max(_EVERYWHERE * search.store.coverage().threads, _FEW_THREADS)

    def bearing(found: Found) -> float:
        # What the idea has in common with all the project's rules ties it to none of them.
        own = vector - (vector @ found.usual) * found.usual
        own /= np.linalg.norm(own)
        first_two = found.statements[:2]
        # A passage's vector includes its thread's title, so it tells what the rule was applied to.
        settings = search.index.cosines(own, {each.passage for each in first_two if each.passage})
        rarities = [
            found.terms[stem]
            for stem in said & found.terms.keys()
            if len(threads_with_prefix(search.store.db, stem)) < everywhere
        ]
        evidence = {
            "words": sum(float(each.vector @ own) for each in first_two) / 2,
            "setting": sum(settings.values()) / 2,
            "term": max([_COMMON, *rarities]) - _COMMON,
            "no_term": not rarities,
            "applied": any(each.thread in refused for each in found.statements),
        }
        return weigh(_EVIDENCE, evidence)

    bearings = sorted(((bearing(each), each.rule) for each in rules), key=lambda each: -each[0])
    return tuple(rule for score, rule in bearings[:MOST_RAISED] if score >= _ENOUGH)
