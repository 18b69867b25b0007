"""`whyso correct`: makes, lists, undoes and exports corrections."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from whyso.ui.cli.console import new_page, print_json, print_record
from whyso.ui.cli.options import Json, open_whyso, reporter
from whyso.ui.render.terminal.corrections import print_correction, print_sentences
from whyso.ui.render.wording import counted


def correct(
    question: Annotated[list[str] | None, Argument(help="As it was asked.")] = None,
    quote: Annotated[
        str | None, Option(metavar="ID", help="This sentence is the reason. See --sentences.")
    ] = None,
    note: Annotated[
        str | None,
        Option(metavar="TEXT", help="The reason, in your own words; or a remark on another kind."),
    ] = None,
    wrong: Annotated[
        str | None, Option(metavar="KEY", help="This thread does not answer the question.")
    ] = None,
    outdated: Annotated[
        str | None, Option(metavar="KEY", help="What this thread decided no longer holds.")
    ] = None,
    newer: Annotated[
        str | None, Option(metavar="KEY", help="With --outdated: the thread that holds now.")
    ] = None,
    author: Annotated[
        str | None, Option(metavar="NAME", help="Who says so; else your name in git, or login.")
    ] = None,
    sentences: Annotated[
        str | None, Option(metavar="KEY", help="Print a thread's sentences with their ids.")
    ] = None,
    listed: Annotated[bool, Option("--list", help="Print every correction.")] = False,
    undo: Annotated[str | None, Option(metavar="ID", help="Delete a correction.")] = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write them all, for `add` and `eval answers`.")
    ] = None,
    json: Json = False,
) -> None:
    """Correct an answer, for everybody who asks its question again."""
    said = {"quote": quote, "note": note, "wrong": wrong, "outdated": outdated, "newer": newer}
    makes = any(given is not None for given in said.values())
    others = listed + sum(given is not None for given in (sentences, undo, export))
    if makes + others != 1 or makes != bool(question):
        raise BadParameter(
            "give a QUESTION with --quote, --note, --wrong or --outdated; "
            "or else just one of --sentences, --list, --undo and --export"
        )
    corrections = open_whyso().corrections
    if question:
        made = corrections.add(" ".join(question), author=author, **said)
        print_record(made, print_correction, json)
        reporter.say(f"Saved. To take it back: whyso correct --undo {made.id}")
    elif undo is not None:
        print_record(corrections.undo(undo), print_correction, json)
        reporter.say("Undone.")
    elif export is not None:
        written = corrections.export(export)
        if json:
            print_json({"file": str(export), "exported": written})
        else:
            new_page().line(f"Wrote {counted(written, 'correction')} to {export}.")
    elif sentences is not None and not json:
        print_sentences(new_page(), corrections.sentences(sentences))
    elif sentences is not None:
        for sentence in corrections.sentences(sentences):
            print_json(sentence)
    else:
        for correction in (everything := corrections.listed()):
            print_record(correction, print_correction, json)
        if not everything:
            reporter.say("There are no corrections.")
