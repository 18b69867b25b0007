"""What one import leaves out, by choice or because the source lacks it, counted for warnings."""

from collections import Counter
from dataclasses import dataclass, field

from whyso.records import Notice

# The text of an omission follows its count, as in "3 threads have comments…".
SOME_COMMENTS = Notice(
    code="comments_missing",
    text="threads have comments that are missing from this export; add the tracker's URL for all",
)
_RESTRICTED = Notice(
    code="restricted_left_out",
    text="restricted or internal comments were left out; `whyso add --restricted` keeps them",
)


def no_comments(advice: str) -> Notice:
    return Notice(
        code="no_comments", text=f"threads came with no comments, where most reasons are; {advice}"
    )


@dataclass
class Omissions:
    keep_restricted: bool = False
    _counts: Counter[Notice] = field(default_factory=Counter, init=False)

    def keeps(self, *, restricted: bool) -> bool:
        """Whether to keep a comment. One that is not kept is counted."""
        self.note(_RESTRICTED, restricted and not self.keep_restricted)
        return self.keep_restricted or not restricted

    def keeps_private(self, threads: str) -> bool:
        """Whether to keep a thread that is private as a whole. `threads` names such threads."""
        text = f"{threads} were left out; `whyso add --restricted` keeps them"
        self.note(Notice(code=_RESTRICTED.code, text=text), not self.keep_restricted)
        return self.keep_restricted

    def note(self, omission: Notice, applies: bool) -> None:
        self._counts[omission] += applies

    def notices(self) -> list[Notice]:
        return [
            Notice(code=omission.code, text=f"{count:,} {omission.text}")
            for omission, count in self._counts.items()
            if count
        ]
