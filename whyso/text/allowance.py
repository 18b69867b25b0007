"""Bounds the work on one source file. On malformed code, parsers and lexers take quadratic time."""

from time import thread_time

# Sound code takes a tenth of this, or far less.
_SECONDS, _SECONDS_A_CHARACTER = 2.0, 1e-5


class TangledCodeError(ValueError):
    pass


class Allowance:
    """It counts the time that this thread computes, so a busy machine does not use it up."""

    def __init__(self, characters: int) -> None:
        self._end = thread_time() + _SECONDS + _SECONDS_A_CHARACTER * characters

    @property
    def is_spent(self) -> bool:
        return thread_time() > self._end

    def check(self) -> None:
        if self.is_spent:
            raise TangledCodeError("its comments took too long to find; the code may be malformed")
