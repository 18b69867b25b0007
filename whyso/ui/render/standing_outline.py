"""How a thread's positions and its hand-over are worded. Each renderer draws these lines."""

from collections.abc import Sequence

from whyso.records import Position, Thread, Vote
from whyso.ui.render import wording

_VOTES: dict[Vote, str] = {
    "nack": "NACK",
    "changes_requested": "changes requested",
    "approved": "approved",
    "ack": "ACK",
}
_MOST_NAMES = 12  # for one vote


class Command(str):
    """Words to paste in a shell, so a renderer must neither wrap them nor mark up a part."""


def position_lines(positions: Sequence[Position]) -> list[str]:
    """A line for each vote that someone gave, with their names."""
    lines = []
    for vote, words in _VOTES.items():
        names = [wording.named(p.author, p.maintainer) for p in positions if p.position == vote]
        more = f" and {len(names) - _MOST_NAMES:,} more" if names[_MOST_NAMES:] else ""
        lines += [f"{words}: {', '.join(names[:_MOST_NAMES])}{more}"] if names else []
    return lines


def elsewhere_lines(thread: Thread) -> list[str]:
    if not thread.elsewhere:
        return []
    key, command = wording.short_key(thread.elsewhere.key, thread), thread.elsewhere.command
    said = f"The matter went on in {key}, which is not in the store."
    return [f"{said} To fetch it:", Command(command)] if command else [said]
