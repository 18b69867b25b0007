"""How many later threads cite each thread."""

from collections import Counter

from whyso.retrieval.store import Store

# A duplicate is pointed at its precedent, so it counts. What fixes or continues a thread does not.
# A mere "#1" is nearly always the first of a list, or a kernel's build.
_CITED = """
SELECT target.id FROM links
JOIN threads AS source ON source.id = links.thread
JOIN threads AS target ON target.key = links.key AND target.tracker = source.tracker
WHERE kind NOT IN ('fixes', 'continued_in') AND NOT (kind = 'mentions' AND target.key LIKE '%#1')
AND source.fields ->> 'created' > target.fields ->> 'created' GROUP BY source.id, target.id
"""


def citations_in(store: Store) -> Counter[int]:
    """By the id of the thread that is cited."""
    return Counter(store.db.column(_CITED))
