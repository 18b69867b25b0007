"""The last lessons: telling a reason from what weighed against it, which uses the same words."""

from collections.abc import Iterator, Mapping, Sequence

from whyso.reader.windows import Place, Window
from whyso.training.questions import Asked
from whyso.training.reader.lessons import Example
from whyso.training.reader.own_labels import digest

_A_SIDE = 2  # sentences


def examples_of_sides(asks: Sequence[Asked], opposites: Mapping[str, str]) -> Iterator[Example]:
    """Each question, and its opposite if it has one, over one window that holds both sides."""
    for asked in asks:
        reasons = asked.reasons[:_A_SIDE]
        against = [id for id in asked.against if id not in asked.reasons][:_A_SIDE]
        if not (reasons and against and asked.choice is not None):
            continue
        thread, wanted = asked.threads[0], {*reasons, *against, *asked.choice[:1]}
        places = tuple(
            Place(position, span)
            for position, post in enumerate(thread.posts)
            for span in post.sentences
            if thread.quote(post, span).id in wanted
        )
        sides = [(asked.forms, reasons, against, asked.outcome)]
        if opposite := opposites.get(digest(asked.question)):
            sides.append(((opposite,), against, reasons, None))
        for forms, answering, opposed, outcome in sides if places else ():
            yield Example(
                forms,
                frozenset([thread.key]),
                answering,
                choice=frozenset(asked.choice),
                against=frozenset(opposed),
                outcome=outcome,
                right=[Window(thread, places)],
            )
