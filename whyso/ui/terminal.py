"""Answers, threads and histories as terminal text. Nothing from a thread is read as markup."""

import shlex
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from whyso.records import (
    Added,
    Analysis,
    Answer,
    Blame,
    Claim,
    Evidence,
    History,
    Matches,
    Quote,
    Solution,
    Status,
    Thread,
)
from whyso.ui.render import wording
from whyso.ui.render.wording import counted, inert

_MARGIN = 15
_MOST_PARAGRAPHS = 6
_COLOURS = {
    "adopted": "green",
    "rejected": "red",
    "open": "yellow",
    "pro": "green",
    "con": "red",
    "unclear": "dim",
    "recorded": "green",
    "web": "blue",
    "inferred": "italic magenta",
}


class Page:
    """One answer's worth of output. Each post that is quoted gets a number and a link."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._numbers: dict[str, int] = {}
        self._listed = 0
        self._label = ""

    def answer(self, answer: Answer) -> None:
        if answer.status == "not_recorded":
            self._refusal(answer)
            return
        self._recorded(answer, answer.solutions())
        self._threads("Later", answer.later)
        self._links()
        more = f"  More: whyso show {shlex.quote(answer.threads[0].key)}"
        self._line(wording.searched(answer.searched), more)

    def blame(self, blame: Blame) -> None:
        for origin in blame.origins:
            self._section("Commit")
            self._row(
                (wording.committed(origin.commit), "bold"), f" · {counted(origin.lines, 'line')}"
            )
            said = (
                [origin.commit.subject] if origin.threads else origin.commit.message.split("\n\n")
            )
            for paragraph in said[:_MOST_PARAGRAPHS]:
                self._row(f'"{paragraph}"')
            for gap in wording.gaps(origin):
                self._row((gap, "yellow"))
        if rest := blame.total - len(blame.origins):
            self._row(
                (f"and {counted(rest, 'other commit')}; name fewer lines to see those", "dim")
            )
        for answer in blame.answers:
            self._console.print()
            self._recorded(
                answer, [s for s in answer.solutions()[:1] if s not in blame.turned_down]
            )
        if blame.answers:
            self._console.print()
            self._line((wording.BEFORE_CHANGING, "bold"))
            self._section("Other options")
            for solution in blame.turned_down:
                self._option(solution, shown=())
            self._threads("Later", blame.later)
            if not blame.turned_down and not blame.later:
                self._line("No option turned down and no later thread was found.")
        self._links()
        self._line(wording.searched(blame.searched))

    def analysis(self, analysis: Analysis) -> None:
        evidence = {item.id: item for item in analysis.evidence}
        if analysis.aspects:
            self._console.print()
            self._line(("Analysis", "bold"), ("  written by a model", "dim"))
        for aspect in analysis.aspects:
            self._section(aspect.name.capitalize())
            self._claims(aspect.claims, evidence)
            for struck in aspect.struck:
                self._row(("struck by the Reviewer: ", "dim"), (struck, "dim strike"))
            if aspect.review == "failed":
                self._row(("the model failed on this aspect", "red"))
            self._label = ""
        self._console.print()
        self._section("Trade-off")
        self._claims(analysis.tradeoff, evidence)
        if not analysis.tradeoff:
            self._row((wording.NOTHING_STOOD, "dim"))
        self._links()
        self._section("Sent out")
        for phrase in analysis.web_searches:
            self._row(phrase)
        bases = {claim.basis for claim in analysis.claims()}
        used = (f"{basis}: {text}" for basis, text in wording.BASES.items() if basis in bases)
        self._line((" · ".join(used), "dim"))

    def thread(self, thread: Thread) -> None:
        self._heading(thread)
        self._section("Problem")
        for quote in thread.problem:
            self._quotes([quote])
        for number, solution in enumerate(thread.solutions, 1):
            self._console.print()
            self._section(f"Option {number}")
            self._row(_outcome(solution), (f"  {solution.id}", "dim"))
            for quote in solution.quotes:
                self._quotes([quote])
            for argument in solution.arguments:
                stance = (f"{wording.STANCES[argument.stance]}: ", _COLOURS[argument.stance])
                for quote in argument.quotes:
                    self._quotes([quote], stance, indent=2)
            for quote in solution.outcome_quotes:
                self._quotes([quote], ("outcome: ", "bold"), indent=2)
        if not thread.solutions:
            self._line(wording.NO_OPTIONS)
        self._links()

    def history(self, history: History) -> None:
        if not history.changes:
            self._line((wording.NOT_RECORDED, "bold"))
        for change in history.changes:
            self._section(change.date[:10] if change.date else "undated")
            self._row(*_title(change.thread))
            if change.quote:
                outcome = "" if change.outcome == "open" else f"{change.outcome} "
                self._quotes([change.quote], (outcome, _COLOURS[change.outcome]))
        self._links()
        self._line(wording.searched(history.searched))

    def matches(self, found: Matches) -> None:
        for match in found.matches:
            self._line(*_title(match.thread))
            if match.quote:
                self._line(f'  "{match.quote.text}" ', (wording.byline(match.quote), "dim"))
            self._link_line("  ", (match.quote.url if match.quote else match.thread.url) or "")
        shown = f", {len(found.matches)} shown" if found.total > len(found.matches) else ""
        self._line(
            f"Found in {counted(found.total, 'thread')}{shown}. ", wording.searched(found.searched)
        )

    def status(self, status: Status) -> None:
        totals = zip(
            (status.threads, status.posts, status.sources),
            ("thread", "post", "source"),
            strict=True,
        )
        self._line(", ".join(counted(*total) for total in totals), f"; {status.mined:,} mined")
        for source in status.source_list:
            read = wording.last_read(source)
            about = f"  {counted(source.threads, 'thread')} · {read} · {source.location}"
            self._line("  ", (source.name, "bold"), about)
        if status.unembedded:
            self._line(
                f"{counted(status.unembedded, 'passage')} not embedded yet: run `whyso sync`."
            )
        if not status.sources:
            self._line("Add a tracker with: whyso add PATH|URL")

    def added(self, added: Added) -> None:
        self._line((added.source, "bold"), ": ", wording.effects(added))

    def _recorded(self, answer: Answer, solutions: Sequence[Solution]) -> None:
        thread = answer.threads[0]
        self._heading(thread)
        self._section("Why")
        for reason in answer.reasons:
            elsewhere = (
                "" if reason.thread == thread.key else wording.short_key(reason.thread, thread)
            )
            self._quotes([*filter(None, [answer.context.get(reason.id)]), reason], where=elsewhere)
        for place, solution in enumerate(solutions):
            if not answer.decision:
                self._section("" if place else "Options")
            elif place < 2:
                first = "Decision" if solution.outcome == "adopted" else "Option"
                self._section("Other options" if place else first)
            self._option(solution, shown=answer.reasons)

    def _refusal(self, answer: Answer) -> None:
        self._line((wording.NOT_RECORDED, "bold"))
        self._threads("Nearest", answer.threads)
        self._links()
        self._line(
            wording.searched(answer.searched), "  To look for exact words: whyso search WORDS"
        )

    def _heading(self, thread: Thread) -> None:
        self._line(*_title(thread))
        self._link_line("", thread.url or "")

    def _threads(self, label: str, threads: Iterable[Thread]) -> None:
        self._section(label)
        for place, thread in enumerate(threads):
            self._row(self._number(thread.url), *_title(thread))
            for solution in () if place else thread.adopted()[:1]:
                self._quotes(solution.quotes[:1], _outcome(solution), " ", indent=2)

    def _option(self, solution: Solution, shown: Sequence[Quote]) -> None:
        self._quotes(solution.quotes[:1], _outcome(solution), " ")
        for stance in ("pro", "con"):
            # Arguments come surest first, and the less sure are often about another option.
            surest = [a for a in solution.arguments if a.stance == stance][:1]
            said = [q for a in surest for q in a.quotes if q != solution.quotes[0]]
            label = (f"{wording.STANCES[stance]}: ", _COLOURS[stance])
            self._quotes(sorted(said, key=lambda quote: quote in shown)[:1], label, indent=2)

    def _claims(self, claims: Iterable[Claim], evidence: dict[str, Evidence]) -> None:
        for claim in claims:
            style = _COLOURS[claim.basis]
            self._row(
                (f"{claim.basis}: ", style), (claim.text, "italic" * (claim.basis == "inferred"))
            )
            for item in (evidence[id] for id in claim.cites):
                if isinstance(item, Quote):
                    self._quotes([item], indent=2)
                else:
                    self._row(self._number(item.url), f'"{item.text}"', indent=2)

    def _quotes(
        self,
        quotes: Sequence[Quote],
        *lead: str | tuple[str, str],
        indent: int = 0,
        where: str = "",
    ) -> None:
        """Neighbouring sentences of one post, as one quotation."""
        if quotes:
            text = " ".join(quote.text for quote in quotes)
            byline = wording.byline(quotes[0]) + (f", in {where}" if where else "")
            number = self._number(quotes[0].url)
            self._row(*lead, number, f'"{text}" ', (byline, "dim"), indent=indent)

    def _number(self, url: str | None) -> tuple[str, str]:
        number = self._numbers.setdefault(url, len(self._numbers) + 1) if url else None
        return (f"[{number}] " if number else "", "cyan")

    def _links(self) -> None:
        for url, number in list(self._numbers.items())[self._listed :]:
            self._link_line(f"[{number}] ", url)
        self._listed = len(self._numbers)

    def _link_line(self, lead: str, url: str) -> None:
        if url:
            self._console.print(Text(lead + inert(url), "dim"), soft_wrap=True)

    def _section(self, label: str) -> None:
        """The label stands in the margin of the next row, if there is one."""
        self._label = label

    def _row(self, *parts: str | tuple[str, str], indent: int = 0) -> None:
        width = max(self._console.width - _MARGIN - indent - 3, 20)
        for place, line in enumerate(_text(parts).wrap(self._console, width)):
            line.rstrip()
            margin = f"{self._label:<{_MARGIN}} " + " " * (indent + 2 * bool(place))
            self._console.print(Text.assemble((margin, "bold"), line), soft_wrap=True)
            self._label = ""

    def _line(self, *parts: str | tuple[str, str]) -> None:
        self._console.print(_text(parts), soft_wrap=True)


def _text(parts: Iterable[str | tuple[str, str]]) -> Text:
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((inert(text), style) for text, style in pairs))


def _title(thread: Thread) -> list[str | tuple[str, str]]:
    facts = "".join(f" · {fact}" for fact in wording.facts(thread))
    return [(thread.key, "bold cyan"), "  ", (thread.title, "bold"), (facts, "dim")]


def _outcome(solution: Solution) -> tuple[str, str]:
    return wording.OUTCOMES[solution.outcome], _COLOURS[solution.outcome]
