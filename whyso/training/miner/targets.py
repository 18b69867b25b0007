"""A labelled thread as tensors, and the loss of the heads on it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from whyso.miner.discussion import Discussion
from whyso.miner.features import sentence_features
from whyso.miner.heads import OUTCOMES, Heads, Relation, Role
from whyso.miner.pairs import PAIR_FEATURES, candidate_pairs, pair_features
from whyso.training.miner.labels import LabelledThread

_IGNORED = -100
_ROLE_WEIGHTS = (0.7, 1.0, 1.0, 0.3, 0.4, 0.4)
# A yes-or-no relation is asked of many pairs a sentence, so each pair weighs little.
_PAIR_WEIGHTS = {
    Relation.SAME_SOLUTION: 1.5,
    Relation.SAME_ARGUMENT: 0.7,
    Relation.SAME_RATIONALE: 0.7,
    Relation.AGAINST: 1.0,
    Relation.REJECTS: 0.5,
}
_CHOICE_WEIGHTS = {Relation.SUPPORTS: 1.0, Relation.SETTLES: 0.4}
_OUTCOME_WEIGHT = 0.5


@dataclass(frozen=True)
class Targets:
    features: Tensor
    roles: Tensor
    outcome: Tensor
    first: Tensor
    second: Tensor
    pair_features: Tensor
    relations: Tensor
    asked: Tensor  # which relations mean something for which pairs

    def to(self, device: torch.device) -> "Targets":
        return Targets(**{name: value.to(device) for name, value in vars(self).items()})


def make_targets(labelled: LabelledThread, discussion: Discussion) -> Targets:
    ids = [sentence.quote.id for sentence in discussion.sentences]

    def members(groups: list[frozenset[str]]) -> Tensor:
        """Whether each sentence (a row) is in each group (a column)."""
        table = [[id in group for group in groups] for id in ids]
        return torch.tensor(table, dtype=torch.bool).reshape(len(ids), len(groups))

    solutions = labelled.solutions
    states = members([solution.sentences for solution in solutions])
    settles = members([solution.outcome_sentences for solution in solutions])
    points = members([a.sentences for solution in solutions for a in solution.arguments])
    pro, con = (
        members(
            [
                frozenset().union(*(a.sentences for a in solution.arguments if a.stance == stance))
                for solution in solutions
            ]
        )
        for stance in ("pro", "con")
    )
    argues = pro | con
    belongs = states | argues
    lead = states & (states.cumsum(0) == 1)
    columns = (belongs, states, argues, members([labelled.problem]), settles, lead)
    roles = torch.stack([column.any(1) for column in columns], dim=1)
    outcome = torch.full((len(ids),), _IGNORED)
    for index, solution in enumerate(solutions):
        outcome[states[:, index]] = OUTCOMES.index(solution.outcome)
    rejected = torch.tensor([s.outcome == "rejected" for s in solutions], dtype=torch.bool)

    pairs = candidate_pairs(np.flatnonzero(roles[:, Role.DESIGN] | roles[:, Role.VERDICT]))
    i, j = map(torch.from_numpy, pairs)

    def share(left: Tensor, right: Tensor) -> Tensor:
        return (left[i] & right[j]).any(1)

    def both(left: Role, right: Role) -> Tensor:
        return roles[i, left] & roles[j, right]

    table = {
        Relation.SAME_SOLUTION: (
            share(states, states),
            both(Role.SOLUTION, Role.SOLUTION) & (i != j),
        ),
        Relation.SAME_ARGUMENT: (
            share(points, points),
            both(Role.ARGUMENT, Role.ARGUMENT) & (i != j) & share(argues, argues),
        ),
        Relation.SAME_RATIONALE: (
            share(belongs, belongs),
            both(Role.DESIGN, Role.DESIGN) & (i != j),
        ),
        Relation.SUPPORTS: (share(argues, states), both(Role.ARGUMENT, Role.SOLUTION)),
        Relation.AGAINST: (share(con, states), share(argues, states)),
        Relation.SETTLES: (share(settles, states), both(Role.VERDICT, Role.SOLUTION)),
        Relation.REJECTS: (share(settles & rejected, states), share(settles, states)),
    }
    return Targets(
        features=torch.from_numpy(sentence_features(discussion)),
        roles=roles.float(),
        outcome=outcome,
        first=i,
        second=j,
        pair_features=(
            torch.from_numpy(pair_features(discussion, pairs))
            if len(i)
            else torch.zeros(0, PAIR_FEATURES)
        ),
        relations=torch.stack([table[relation][0] for relation in Relation], dim=1),
        asked=torch.stack([table[relation][1] for relation in Relation], dim=1),
    )


def thread_loss(heads: Heads[Tensor], vectors: Tensor, targets: Targets) -> Tensor:
    """Summed over the thread's sentences, so that each sentence counts alike."""
    roles, outcome, states = heads.read_sentences(vectors, targets.features)
    weights = roles.new_tensor(_ROLE_WEIGHTS)
    loss = binary_cross_entropy_with_logits(roles, targets.roles, weights, reduction="sum")
    loss = loss + _OUTCOME_WEIGHT * cross_entropy(outcome, targets.outcome, reduction="sum")
    logits = heads.read_pairs(states, targets.first, targets.second, targets.pair_features)

    def by_sentence(values: Tensor, chosen: Tensor) -> Tensor:
        return roles.new_zeros(len(roles)).index_add(0, targets.first, values * chosen)

    for relation, weight in _PAIR_WEIGHTS.items():
        truth, asked = targets.relations[:, relation], targets.asked[:, relation]
        each = binary_cross_entropy_with_logits(
            logits[:, relation], truth.float(), reduction="none"
        )
        partners = by_sentence(torch.ones_like(each), asked).clamp(min=1)
        loss = loss + weight * (by_sentence(each, asked) / partners).sum()
    for relation, weight in _CHOICE_WEIGHTS.items():
        # Any sentence of the right solution is a right choice.
        odds = logits[:, relation].clamp(-25, 25).exp()
        right = by_sentence(odds, targets.relations[:, relation])
        every = by_sentence(odds, targets.asked[:, relation])
        loss = loss + weight * (every[right > 0].log() - right[right > 0].log()).sum()
    return loss
