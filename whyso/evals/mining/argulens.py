"""`whyso eval argulens`: the miner against people's labels of arguments and their stance."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from whyso.errors import SourceError
from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Counts
from whyso.evals.labelled import DataFolder
from whyso.evals.mining.presplit_threads import Comment, thread_of
from whyso.evals.runner import Runner
from whyso.miner.card import miner_version
from whyso.miner.loading import open_miner, trained_folder
from whyso.miner.miner import Miner
from whyso.records import UNKNOWN_AUTHOR, Stance
from whyso.retrieval.sources.decoding import decoded

_FIGURES = {
    "argumentative_f1": ("argumentative_hits", "argumentative_all"),
    "argument_f1": ("argument_hits", "argument_all"),
    "argument_precision": ("argument_right", "argument_found"),
    "argument_recall": ("argument_right", "argument_labelled"),
    "stance_stated": ("stance_stated", "stances"),
    "stance_right": ("stance_right", "stance_stated"),
    "con_right": ("con_right", "con_stated"),
}
_STANCES: dict[str, Stance] = {"support": "pro", "against": "con"}


class Piece(NamedTuple):
    author: str
    comment: int
    text: str
    codes: frozenset[str]  # claim, warrant, ground, support, against or non-argumentative


class LabelledComment(NamedTuple):
    """One case. Intervals are over comments, since the set has only five threads."""

    document: str
    number: int
    pieces: list[Piece]


class Marks(NamedTuple):
    """What a system says of a piece."""

    states_a_solution: bool
    stances: Collection[Stance]


def evaluation(runner: Runner) -> Evaluation:
    folder = trained_folder(runner.settings)
    miner = open_miner(folder, runner.reporter)
    comments = [
        LabelledComment(document, number, list(own))
        for document, pieces in _documents(runner.data).items()
        for number, own in groupby(pieces, lambda piece: piece.comment)
    ]

    # A thread is mined whole, when its first comment comes up.
    @lru_cache(maxsize=1)
    def mined(document: str) -> dict[int, list[Marks]]:
        return _mine(miner, [comment for comment in comments if comment.document == document])

    cases = CaseSet[LabelledComment, list[Marks]](
        comments,
        systems={
            "whyso": lambda comment: mined(comment.document)[comment.number],
            "all argue for": lambda comment: [Marks(True, {"pro"})] * len(comment.pieces),
        },
        scorers=[counted(_count, _FIGURES)],
        task="Mining the comments",
        size=lambda comment: len(comment.pieces),
    )
    tested = {"miner": miner_version(folder)}
    return Evaluation(name="argulens", split="ArguLens", unit="quotes", sets=[cases], tested=tested)


def _mine(miner: Miner[Any, Any], comments: Sequence[LabelledComment]) -> dict[int, list[Marks]]:
    """For each comment of one thread, by its number, the marks of its pieces."""
    texts = [Comment(c.pieces[0].author, [piece.text for piece in c.pieces]) for c in comments]
    thread, ids = thread_of(comments[0].document, texts)
    solutions = miner.mine(thread).solutions
    stated = {quote.id for solution in solutions for quote in solution.quotes}
    sides = {q.id: a.stance for s in solutions for a in s.arguments for q in a.quotes}
    marks = (Marks(bool(stated & {*own}), {sides[id] for id in own if id in sides}) for own in ids)
    return {comment.number: [next(marks) for _ in comment.pieces] for comment in comments}


def _count(comment: LabelledComment, marks: list[Marks]) -> Counts:
    pieces = zip(comment.pieces, marks, strict=True)
    return sum((_count_piece(piece, *own) for piece, own in pieces), Counter())


def _count_piece(piece: Piece, states_a_solution: bool, stances: Collection[Stance]) -> Counts:
    """A warrant or a ground is an argument in whyso's sense; a claim is nearer a solution."""
    argues = bool(piece.codes & {"warrant", "ground"})
    counts: Counts = Counter(argument_found=bool(stances), argument_labelled=argues)
    counts["argument_right"] = argues and bool(stances)
    for name, ours, theirs in (
        ("argument", bool(stances), argues),
        ("argumentative", bool(stances) or states_a_solution, argues or "claim" in piece.codes),
    ):
        counts.update({f"{name}_hits": 2 * (ours and theirs), f"{name}_all": ours + theirs})
    labelled = {_STANCES[code] for code in piece.codes if code in _STANCES}
    if argues and stances and len(labelled) == 1:
        said = set(stances) - {"unclear"}
        counts.update(stances=1, stance_stated=bool(said), stance_right=said == labelled)
        counts.update(con_stated=said == {"con"}, con_right=said == labelled == {"con"})
    return counts


def _documents(data: DataFolder) -> dict[str, list[Piece]]:
    path = data.path / "labelled" / "argulens" / "Annotated_Corpus.csv"
    if not path.is_file():
        raise SourceError(f"{path} does not exist; --data names the folder above labelled/")
    rows = defaultdict(list)
    try:
        for row in csv.DictReader(io.StringIO(decoded(path.read_bytes()), newline="")):
            place = int(row["Start position"])
            rows[row["Document"]].append((place, row["Text Content"], row["Codes"]))
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise SourceError(f"{path} does not have the columns of ArguLens: {error!r}") from error
    return {name: list(_pieces(sorted(own))) for name, own in rows.items()}


def _pieces(rows: list[tuple[int, str, str]]) -> Iterator[Piece]:
    """A row with no code opens a comment, with its date and author."""
    comment, author = 0, UNKNOWN_AUTHOR
    for _, text, codes in rows:
        if not codes.strip():
            comment, author = comment + 1, [*text.split()[1:], UNKNOWN_AUTHOR][0]
            continue
        names = (code.strip().partition("_")[2].partition(" ")[0] for code in codes.split(","))
        yield Piece(author, comment, " ".join(text.split()), frozenset(names))
