"""How near a model's function is to the real fix."""

from collections import Counter
from difflib import SequenceMatcher

from pydantic import BaseModel

from whyso.evals.repair.fixes import Fix


class Score(BaseModel, frozen=True):
    """It holds no code, so neither does the folder of results."""

    exact: bool  # apart from space
    exact_code: bool  # apart from space and comments
    similarity: float  # of the whole function
    edit_similarity: float  # of the tokens that were removed and added


def score_of(fix: Fix, function: str) -> Score:
    language = fix.language
    before, real, written = map(language.code, (fix.before, fix.after, function))
    real_edit, written_edit = _edit(before, real), _edit(before, written)
    shared = (real_edit & written_edit).total()
    whole = [[token.text for token in language.tokens(text)] for text in (fix.after, function)]
    return Score(
        exact=whole[0] == whole[1],
        exact_code=real == written,
        similarity=SequenceMatcher(None, real, written, autojunk=False).ratio(),
        edit_similarity=2 * shared / (real_edit.total() + written_edit.total()),
    )


def _edit(before: list[str], after: list[str]) -> Counter[tuple[str, str]]:
    edit: Counter[tuple[str, str]] = Counter()
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for kind, old_start, old_end, new_start, new_end in steps:
        if kind != "equal":
            edit.update(("removed", token) for token in before[old_start:old_end])
            edit.update(("added", token) for token in after[new_start:new_end])
    return edit
