"""Finds text on which a regular expression's work grows faster than the text, without a clock.

`re` does not say how much work it did. So this module matches a pattern again as `re` does, by
trying each way in turn, and counts the steps. It feeds the pattern texts in which one piece
repeats. If the pattern is linear, each further repetition adds the same number of steps.
"""

import re
from functools import cache
from re import _compiler, _parser
from re import _constants as op

_ONE_CHARACTER = (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN)
_REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
_NAMING = (op.LITERAL, op.RANGE)
_USUAL = "a \nA0-.>"
_UNEXPECTED_ENDING = "\0 \0"
_MOST_STEPS = 300_000


class _RunawayError(Exception):
    pass


def runaway_text(pattern, flags=0, anchored=False):
    """A beginning and a piece whose repetition makes the pattern slow, or None if there is none.

    `anchored` is for a pattern that is tried only at the start of a text, as by `match`.
    """
    tree = _parser.parse(pattern, flags)
    flags = tree.state.flags
    counter = _StepCounter(tree, flags, anchored)

    def grows(beginning, piece, *counts):
        texts = (beginning + piece * count + _UNEXPECTED_ENDING for count in counts)
        try:
            few, more, most = map(counter.steps_on, texts)
        except _RunawayError:
            return True
        return (most - more) - (more - few) >= (counts[1] - counts[0]) ** 2 / 2

    for beginning, piece in dict.fromkeys(_attacks(tree, flags, "", [] if anchored else [0])):
        # Few repetitions are quick to count, and more of them rule out chance.
        if piece and grows(beginning, piece, 3, 5, 7) and grows(beginning, piece, 12, 24, 36):
            return beginning, piece
    return None


def _attacks(nodes, flags, text, loops):
    """For each unbounded repeat, what it repeats, alone and with what leads to it from a loop.

    `text` matches the pattern up to `nodes`, and `loops` are the places in it where an earlier
    repeat, or a search, could go round again.
    """
    for kind, value in nodes:
        inner = {op.BRANCH: lambda v: v[1], op.ATOMIC_GROUP: lambda v: [v]}.get(kind)
        if kind in (*_REPEATS, op.SUBPATTERN, op.ASSERT, op.ASSERT_NOT):
            yield from _attacks(value[-1], flags, text, loops)
        for branch in inner(value) if inner else ():
            yield from _attacks(branch, flags, text, loops)
        if kind in _REPEATS and value[1] == op.MAXREPEAT:
            for piece in _examples(value[2], flags):
                yield text, piece
                for place in loops[-2:] + loops[:1]:
                    yield text[:place], text[place:] + piece
                    if flags & re.MULTILINE:
                        yield text[:place], text[place:] + piece + "\n"
        if _has_loop([(kind, value)]):
            loops = [*loops, len(text)]
        text += _examples([(kind, value)], flags)[0]


def _has_loop(nodes):
    return "MAXREPEAT" in repr(nodes)


def _examples(nodes, flags):
    """A few short texts that the nodes match."""
    choices = []
    for kind, value in nodes:
        if kind is op.LITERAL:
            found = [chr(value)]
        elif kind in _ONE_CHARACTER:
            items = value if kind is op.IN else ()
            named = "".join(chr(v[0] if k is op.RANGE else v) for k, v in items if k in _NAMING)
            found = list(filter(_compiled(kind, value, flags).match, _USUAL + named))[:5]
        elif kind is op.BRANCH:
            found = [_examples(branch, flags)[0] for branch in value[1]]
        elif kind in _REPEATS:
            found = [each * _bounds(value)[0] for each in _examples(value[2], flags)]
        elif kind is op.SUBPATTERN or (kind is op.ASSERT and value[0] < 0):
            found = _examples(value[-1], flags)
        else:
            found = _examples(value, flags) if kind is op.ATOMIC_GROUP else []
        choices.append(found or [""])
    count = max(map(len, choices), default=1)
    return list(dict.fromkeys("".join(c[i % len(c)] for c in choices) for i in range(count)))


def _bounds(repeat):
    """Large bounds are made small, or `{1,400}` would look unbounded in texts as short as these."""
    least, most, _ = repeat
    if least == most:
        return min(least, 4), min(most, 4)
    least = min(least, 2)
    return least, most if most == op.MAXREPEAT else min(most, least + 2)


def _compiled(kind, value, flags):
    """One node as a pattern of its own, so that `re` itself says what it matches."""
    return _compiled_once(kind, tuple(value) if kind is op.IN else value, flags)


@cache
def _compiled_once(kind, value, flags):
    return _compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]), flags)


class _StepCounter:
    """Each node becomes a function from a place in the text to where the whole match ends."""

    def __init__(self, tree, flags, anchored):
        self._match = self._sequence(tree, flags, lambda place: place)
        self._anchored = anchored

    def steps_on(self, text):
        self._text, self._steps = text, 0
        place = 0
        while place <= (0 if self._anchored else len(text)):
            place = max(self._match(place) or 0, place + 1)
        return self._steps

    def _count(self, steps):
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise _RunawayError

    def _sequence(self, nodes, flags, then):
        for kind, value in reversed(list(nodes)):
            then = self._node(kind, value, flags, then)
        return then

    def _node(self, kind, value, flags, then):
        if kind in (*_ONE_CHARACTER, op.AT):
            return self._leaf(_compiled(kind, value, flags).match, then)
        if kind is op.SUBPATTERN:
            return self._sequence(value[3], (flags | value[1]) & ~value[2], then)
        if kind is op.BRANCH:
            return _first_of([self._sequence(branch, flags, then) for branch in value[1]])
        if kind is op.POSSESSIVE_REPEAT:
            return self._node(op.ATOMIC_GROUP, [(op.MAX_REPEAT, value)], flags, then)
        if kind in _REPEATS:
            return self._repeat(kind, value, flags, then)
        if kind is op.ATOMIC_GROUP:
            inner = self._sequence(value, flags, lambda place: place)
            return lambda place: None if (end := inner(place)) is None else then(end)
        if kind in (op.ASSERT, op.ASSERT_NOT):
            inner = self._sequence(value[1], flags, lambda place: place)
            back = value[1].getwidth()[0] if value[0] < 0 else 0

            def look(place):
                holds = place >= back and inner(place - back) is not None
                return then(place) if holds == (kind is op.ASSERT) else None

            return look
        # A reference to a group is taken to fail, which is the worst case for what precedes it.
        assert kind is op.GROUPREF, kind
        return lambda place: self._count(1)

    def _leaf(self, match, then):
        def leaf(place):
            self._steps += 1
            found = match(self._text, place)
            return then(found.end()) if found else None

        return leaf

    def _repeat(self, kind, value, flags, then):
        least, most = _bounds(value)
        rounds = []  # how often the body has matched so far, and where it last began

        def go_on(place, done):
            self._count(1)
            if kind is op.MIN_REPEAT and done >= least and (end := then(place)) is not None:
                return end
            if done < most:
                rounds.append((done, place))
                end = body(place)
                rounds.pop()
                if end is not None:
                    return end
            return then(place) if kind is op.MAX_REPEAT and done >= least else None

        def after_body(place):
            done, began = this_round = rounds.pop()
            end = then(place) if place == began else go_on(place, done + 1)
            rounds.append(this_round)
            return end

        body = self._sequence(value[2], flags, after_body)
        return lambda place: go_on(place, 0)


def _first_of(branches):
    def first(place):
        for branch in branches:
            if (end := branch(place)) is not None:
                return end
        return None

    return first
