"""How many later threads cite each thread."""

import re
from collections import Counter
from functools import cache

from whyso.retrieval.sources.links import references
from whyso.retrieval.store import Store

# A duplicate is pointed at its precedent, so it counts. What fixes or continues a thread does not.
_CITING = """
SELECT source.id, target.id, target.key, min(kind = 'mentions') FROM links
JOIN threads AS source ON source.id = links.thread
JOIN threads AS target ON target.key = links.key AND target.tracker = source.tracker
WHERE kind NOT IN ('fixes', 'continued_in')
AND source.fields ->> 'created' > target.fields ->> 'created' GROUP BY 1, 2
"""
# Stack traces and test logs number their lines just as GitHub does its first threads.
_LOW_NUMBER = re.compile(r"#\d\d?$")


def citations_in(store: Store) -> Counter[int]:
    """By the id of the thread that is cited."""

    @cache
    def named_in_prose(id: int) -> set[str]:
        thread = store.thread(id)
        prose = "\n".join([thread.title, *(quote.text for quote in thread.sentences())])
        # Even in prose, "#1" is nearly always the first of a list, or a kernel's build.
        return {key for _, key in references(prose, thread.key) if not key.endswith("#1")}

    return Counter(
        target
        for source, target, key, is_mention in store.db.rows(_CITING)
        if not (is_mention and _LOW_NUMBER.search(key)) or key in named_in_prose(source)
    )
