"""The signs by which a decision's sentences are chosen. Their weights are in the card."""

from math import exp, log, log1p
from typing import SupportsFloat

import numpy as np

from whyso.agents.endings import is_closed_unmerged
from whyso.records import Solution, Thread
from whyso.views.main_decision.cues import Cue
from whyso.views.main_decision.reading import ReadThread, Sentence

Table = list[dict[str, float]]

_STANCES = {"pro": 1.0, "con": -1.0, "unclear": 0.0}
_LEAST_CUE = -6.0  # how much less likely still a cue is says nothing more
_LONG = 250  # characters


def sentence_features(read: ReadThread) -> Table:
    """For each sentence: what the models made of it, where it stands and who wrote it."""
    thread, holders = read.thread, _holders(read.thread)
    spoken = (index for index, post in enumerate(thread.posts) if post.sentences)
    turns = {index: turn for turn, index in enumerate(spoken)}
    stances = {
        quote.id: _STANCES[argument.stance]
        for solution in thread.solutions
        for argument in solution.arguments
        for quote in argument.quotes
    }
    largest = max(thread.solutions, key=lambda s: len(s.quotes) + len(s.argued()), default=None)
    table, is_done = [], thread.fate == "done"
    for sentence in read.sentences:
        quote, post, opens = sentence.quote, thread.posts[sentence.post], sentence.post == 0
        holder, by_opener = holders.get(quote.id), quote.author == thread.posts[0].author
        place = log1p(post.sentences.index((quote.start, quote.end)))
        lost = holder is not None and holder.outcome == "rejected"
        own: dict[str, SupportsFloat] = {
            "bias": 1.0,
            **{name: _mark(sentence, name) for name in ("reason", "choice", "against")},
            **dict(
                zip(
                    ("solution", "argument", "problem"), map(_log_odds, sentence.roles), strict=True
                )
            ),
            **{f"cue_{cue}": max(score, _LEAST_CUE) for cue, score in sentence.cues.items()},
            "stance": stances.get(quote.id, 0.0),
            "states_solution": holder is not None,
            "leads": holder is not None and holder.quotes[0].id == quote.id,
            "argued": log1p(len(holder.argued())) if holder else 0.0,
            "objections": log1p(len(holder.argued("con"))) if holder else 0.0,
            "mined_adopted": holder is not None and holder.outcome == "adopted",
            "mined_rejected": lost,
            # A fixed issue is about what went in, which may not be its first proposal.
            "rejected_though_done": lost and is_done,
            "rival_though_done": is_done * (sentence.cues["rival"] - sentence.cues["option"]),
            "most_discussed": (holder is not None and holder is largest)
            * log1p(len(thread.solutions)),
            "on_title_of_pull": (thread.kind == "pull") * (sentence.vector @ read.title),
            "on_title": sentence.vector @ read.title,
            "length": log(min(len(quote.text), _LONG)),
            "asks": quote.text.endswith("?"),
            "leans": sentence.leans,
            "opening": opens,
            "opens_pull": opens and thread.kind == "pull",
            "place": place,
            "place_in_opening": opens * place,
            "turn": log1p(turns[sentence.post]),
            "turns_left": log1p(len(turns) - 1 - turns[sentence.post]),
            "on_code": bool(post.path),
            "by_opener": by_opener,
            "by_maintainer": quote.maintainer and not by_opener,
            "by_closer": quote.author == thread.closed_by and not opens,
            "shows_fate": thread.fate_quote is not None and quote.id == thread.fate_quote.id,
            "beside_fate": thread.fate_quote is not None and quote.post == thread.fate_quote.post,
            "sentences_read": log(len(read.sentences)),
        }
        table.append({name: float(value) for name, value in own.items()})
    return table


def beside_choice(read: ReadThread, table: Table, choice: Sentence) -> Table:
    """The table, with how each sentence stands to the one that states the option."""
    holder = _holders(read.thread).get(choice.quote.id)
    tied = {quote.id for quote in holder.argued()} if holder else set()
    stating = {quote.id for quote in holder.quotes} if holder else set()
    return [
        own
        | {
            "near_choice": float(sentence.vector @ choice.vector),
            "by_proposer": float(sentence.quote.author == choice.quote.author),
            "posts_away": log1p(abs(sentence.post - choice.post)),
            "follows": float(
                sentence.post == choice.post and 0 <= sentence.quote.start - choice.quote.end <= 2
            ),
            "tied": float(sentence.quote.id in tied),
            "same_option": float(sentence.quote.id in stating),
        }
        for sentence, own in zip(read.sentences, table, strict=True)
    ]


def title_features(read: ReadThread) -> dict[str, float]:
    """Whether an issue's title asks for something, and does not just report a fault."""
    opening = [sentence for sentence in read.sentences if sentence.post == 0]
    return {
        "bias": 1.0,
        **{f"cue_{cue}": max(score, _LEAST_CUE) for cue, score in read.title_cues.items()},
        "asks": float(read.thread.title.endswith("?")),
        "opening_proposes": _log_odds(max((s.roles[0] for s in opening), default=0)),
    }


def outcome_features(
    read: ReadThread, choice: Sentence, pro: np.ndarray, con: np.ndarray
) -> dict[str, float]:
    """`pro` and `con` have each sentence's chance of being an argument on that side."""
    thread, holder = read.thread, _holders(read.thread).get(choice.quote.id)
    later = [s for s in read.sentences if s.post > choice.post or s is choice]
    is_only_closed = thread.is_open_ended and thread.fate == "closed"
    has_ended = thread.fate not in ("open", "done") and not is_only_closed
    own = {
        "bias": 1.0,
        "done": thread.fate == "done",
        "refused": thread.fate == "refused",
        "ended": has_ended,
        "unmerged": is_closed_unmerged(thread),
        "still_open": thread.fate == "open" and not thread.is_open_ended,
        "mined_rejected": holder is not None and holder.outcome == "rejected",
        "opening": choice.post == 0,
        "stated_as_rival": choice.cues["rival"] - choice.cues["option"],
        "agreed": _likeliest(later, "adopted"),
        "agreed_anywhere": _likeliest(read.sentences, "adopted"),
        "refused_in_words": _likeliest(later, "rejected"),
        "best_pro": pro.max(),
        "best_con": con.max(),
        "best_con_if_ended": con.max() * has_ended,
        "cons": log1p(con.sum()),
    }
    return {name: float(value) for name, value in own.items()}


def _likeliest(sentences: list[Sentence], cue: Cue) -> float:
    return exp(max(sentence.cues[cue] for sentence in sentences))


def _holders(thread: Thread) -> dict[str, Solution]:
    """By a Quote's id, the Solution that it states."""
    return {quote.id: solution for solution in thread.solutions for quote in solution.quotes}


def _mark(sentence: Sentence, name: str) -> float:
    return float(getattr(sentence.marks, name)[sentence.place])


def _log_odds(chance: float) -> float:
    """The chat miner is always certain, so a chance is kept away from 0 and 1."""
    chance = min(max(chance, 0.02), 0.98)
    return log(chance / (1 - chance))
