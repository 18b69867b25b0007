"""The errors that data of an unexpected shape raises in a reader, and how to word them."""

from pydantic import ValidationError

from whyso.records import Notice
from whyso.text.words import well_formed

MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError, ArithmeticError)


def cause_of(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, TypeError | AttributeError):
        return f"a value in it is of the wrong type ({error})"
    return f"it has no {error}" if isinstance(error, KeyError) else str(error)


def skipped(where: str, error: Exception) -> Notice:
    return Notice(code="skipped", text=well_formed(f"{where} was skipped: {cause_of(error)}"))
