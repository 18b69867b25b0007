"""`whyso eval argulens`: the miner against people's labels of arguments and their stance."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from whyso.errors import SourceError
from whyso.evals.figures import Counts, Report, figures
from whyso.evals.labelled import DataFolder
from whyso.evals.mining.outside import Comment, thread_of
from whyso.miner.card import SHIPPED, miner_version
from whyso.miner.loading import open_miner
from whyso.progress import Reporter
from whyso.records import UNKNOWN_AUTHOR, Stance
from whyso.retrieval.sources.forms import decoded
from whyso.settings import Settings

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


def evaluate(data: DataFolder, settings: Settings, reporter: Reporter) -> Report:
    miner, documents = open_miner(settings.miner or SHIPPED, reporter), _documents(data)
    counts: dict[str, dict[object, Counts]] = defaultdict(lambda: defaultdict(Counter))
    for done, (name, pieces) in enumerate(documents.items(), 1):
        comments: dict[int, Comment] = {}
        for piece in pieces:
            comments.setdefault(piece.comment, Comment(piece.author, [])).pieces.append(piece.text)
        thread, ids = thread_of(name, list(comments.values()))
        solutions = miner.mine(thread).solutions
        stated = {quote.id for solution in solutions for quote in solution.quotes}
        sides = {q.id: a.stance for s in solutions for a in s.arguments for q in a.quotes}
        for piece, own in zip(pieces, ids, strict=True):
            stances = {sides[id] for id in own if id in sides}
            comment = name, piece.comment
            counts["whyso"][comment] += _score(piece, bool(stated & {*own}), stances)
            counts["all argue for"][comment] += _score(piece, True, {"pro"})
        reporter.step("Mining the threads", done, len(documents))
    return Report(
        split="ArguLens",
        items=sum(map(len, documents.values())),
        unit="quotes",
        systems={name: figures(list(own.values()), _FIGURES) for name, own in counts.items()},
        run={"miner": miner_version(settings.miner or SHIPPED)},
    )


def _score(piece: Piece, states_a_solution: bool, stances: Collection[Stance]) -> Counts:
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
