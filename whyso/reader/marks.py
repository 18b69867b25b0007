"""What the network says of a window. Its head gives each token one number for each column."""

from typing import Any, NamedTuple

from whyso.records import Outcome

# The base model was trained to point at the start and the end of an answer.
START, END = 0, 1
# These are averaged over a sentence's tokens.
REASON, CHOICE, AGAINST, LEANS = 2, 3, 4, 5
# These are read from the window's first token.
ON_TOPIC, FALSE_PREMISE, FIRST_OUTCOME = 6, 7, 8
OUTCOMES: tuple[Outcome, ...] = ("adopted", "rejected", "open")
COLUMNS = FIRST_OUTCOME + len(OUTCOMES)


class Marks(NamedTuple):
    """Log odds, as numpy arrays when answering and as torch tensors when training."""

    reason: Any  # for each sentence: that it answers the question
    choice: Any  # that it states the option asked about
    against: Any  # that it weighs the other way
    leans: Any  # that it cannot be understood without the sentence before it
    on_topic: Any  # for the window: that its thread is one that answers
    false_premise: Any  # that the question takes for granted what is not so
    outcome: Any  # one for each of OUTCOMES


def marks_of(logits: Any, members: Any, arrays: Any) -> Marks:
    """Pools a window's token logits. `arrays` is the module, numpy or torch, that they are from.

    `members` has a row for each sentence, with 1 at its tokens and 0 elsewhere.
    """
    means = members @ logits / members.sum(1)[:, None]
    # The first token stands for "no answer here".
    pointing = arrays.log(members @ arrays.exp(logits[:, : END + 1] - logits[0, : END + 1]))
    return Marks(
        reason=pointing.mean(1) + means[:, REASON],
        choice=means[:, CHOICE],
        against=means[:, AGAINST],
        leans=means[:, LEANS],
        on_topic=logits[0, ON_TOPIC],
        false_premise=logits[0, FALSE_PREMISE],
        outcome=logits[0, FIRST_OUTCOME:],
    )
