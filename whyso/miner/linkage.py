"""Average-linkage clustering when only some pairs have a score."""

import heapq
from collections.abc import Iterable


def average_linkage(
    items: Iterable[int], scores: Iterable[tuple[int, int, float]], threshold: float
) -> list[list[int]]:
    """Joins the two closest groups while the mean score of their pairs reaches `threshold`."""
    groups = {item: [item] for item in items}
    between: dict[int, dict[int, tuple[float, int]]] = {item: {} for item in groups}

    def add(one: int, other: int, total: float, count: int) -> None:
        known_total, known_count = between[one].get(other, (0.0, 0))
        between[one][other] = between[other][one] = (known_total + total, known_count + count)

    def offer(one: int, other: int) -> None:
        total, count = between[one][other]
        if total / count >= threshold:
            heapq.heappush(closest, (-total / count, one, other, count))

    closest: list[tuple[float, int, int, int]] = []
    for one, other, score in scores:
        if one != other and one in groups and other in groups:
            add(one, other, score, 1)
    for one, others in between.items():
        for other in others:
            if one < other:
                offer(one, other)
    while closest:
        _, kept, joined, count = heapq.heappop(closest)
        if between.get(kept, {}).get(joined, (0, 0))[1] != count:
            continue  # one of the two has grown or gone since this was offered
        if len(between[kept]) < len(between[joined]):
            kept, joined = joined, kept
        groups[kept] += groups.pop(joined)
        for other, (total, count) in between.pop(joined).items():
            del between[other][joined]
            if other != kept:
                add(kept, other, total, count)
                offer(kept, other)
    return sorted(map(sorted, groups.values()))
