import random

import pytest
import torch

from whyso.reader.closeups import closeups_of
from whyso.reader.second_look import ANSWERS, COLUMNS
from whyso.retrieval.sources.plain import read_plain
from whyso.training.questions import LABELLED_SENTENCES, Asked
from whyso.training.reader.look_lessons import draw_look_lesson, look_example, look_loss


def thread_of(key, *sentences):
    return read_plain({"key": key, "title": "Cache", "posts": [{"text": s} for s in sentences]})


def texts(pool):
    return [closeup.quote.text for closeup, _ in pool]


def test_only_what_is_known_to_be_wrong_is_taught_as_wrong():
    filler = [f"This is remark {n}." for n in range(LABELLED_SENTENCES)]
    own = thread_of("T-1", "It is faster.", "It may be smaller.", "I like cats.", *filler)
    other = thread_of("T-2", "It is faster.", "I like dogs.")
    reason, doubtful, cats, *_, unread = closeups_of(own)
    asked = Asked(None, "short", ("why?",), [own], False, [reason.quote.id])
    asked.doubtful.add(doubtful.quote.id)
    rivals = [doubtful, cats, unread, *closeups_of(other)]
    example = look_example(asked, [(-1.0, closeup) for closeup in rivals])
    assert texts(example.right) == ["It is faster."]
    assert texts(example.wrong) == ["I like cats.", "I like dogs."]


@pytest.mark.parametrize(("reasons", "signs"), [(1, [-1, 1, 1]), (0, [1, 1, 1])])
def test_a_lesson_raises_the_reason_and_lowers_its_rivals(reasons, signs):
    thread = thread_of("T-1", "It is faster.", "I like cats.", "I like dogs.")
    ids = [quote.id for quote in thread.sentences()]
    asked = Asked(None, "short", ("why?",), [thread], False, ids[:reasons])
    example = look_example(asked, [(-1.0, closeup) for closeup in closeups_of(thread)])
    looks = torch.zeros(3, COLUMNS, requires_grad=True)
    look_loss(draw_look_lesson(example, random.Random(0)), looks).backward()
    assert looks.grad[:, ANSWERS].sign().tolist() == signs
