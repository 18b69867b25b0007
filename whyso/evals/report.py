"""`whyso eval report`: the saved reports as one HTML page, and as the manual's tables."""

import re
from html import escape
from pathlib import Path

from whyso.evals import plots
from whyso.evals.figures import Report
from whyso.evals.rationale.scores import IHUM
from whyso.evals.results import SAMPLE_NOTE, Results

# By the name that a report is saved under: its title, and the command that makes it.
SECTIONS = {
    "miner": ("The miner", "miner"),
    "chat-miner": ("The chat miner", "miner --miner chat --model NAME"),
    "baselines": ("The miner beside others", "miner --baselines"),
    "ablation": ("The five feature groups", "miner --baselines"),
    "design-points": ("Design points in pull requests", "design-points"),
    "argulens": ("People's labels of arguments", "argulens"),
    "answers": ("Recorded answers", "answers"),
    "answers-mail": ("Recorded answers, in mail archives alone", "answers"),
    "answers-chat": ("Recorded answers, read by a chat model", "answers --blind --model NAME"),
    "repository": ("Answers from a repository", "repository --clones DIR"),
    "decisions": ("The decision of a thread", "decisions --judge SHEET.csv"),
    "reversals": ("Does a decision still hold?", "reversals"),
    "fates": ("How did a closed thread end?", "fates"),
    "precedents": ("Has this been tried? People's duplicates", "precedents"),
    "precedent-ideas": ("Has this been tried? Written ideas", "precedents --judge SHEET.csv"),
    "rules": ("Standing rules", "rules --judge SHEET.csv"),
    "corrections": ("Whom a correction reaches", "corrections"),
    "corrections-chat": ("The same, by a chat model", "corrections --model NAME"),
    "published": ("The published study", "published"),
    "published-not-leaking": ("The study, less leaking problems", "published --no-leaking"),
    "judge": ("The local judge against people", "judge"),
    "chat-judge": ("A chat model as judge, against people", "judge --judge NAME"),
    "rationale": ("Three strategies", "rationale"),
    "rationale-not-leaking": ("Three strategies, less leaking problems", "rationale --leaking"),
    "rationale-sheet": ("Three strategies, by a sheet's labels", "rationale --judge SHEET.csv"),
    "tracker": ("Does mining pay?", "rationale --tracker"),
    "tracker-sheet": (
        "Does mining pay, by a sheet's labels?",
        "rationale --tracker --judge SHEET.csv",
    ),
    "analysis": ("The analysis, point by point", "analysis --judge NAME"),
    "repair": ("Repairing a function", "repair --repo DIR --model NAME"),
}
_STYLE = """body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto;
padding: 0 1rem; color: #18181b; background: white } table { border-collapse: collapse }
td, th { padding: .2rem 1.2rem .2rem 0; text-align: left; border-bottom: 1px solid #e4e4e7 }
svg { max-width: 100%; margin-top: 1rem } p { color: #52525b; margin: .4rem 0 }"""
_TABLE = re.compile(
    r"(<!-- report: ([\w-]+) -->\n)(?:(?!<!-- report).)*?(<!-- /report -->)", re.DOTALL
)


def html_page(results: Results) -> str:
    parts = ["<h1>whyso: evaluation</h1><p>In brackets and as bars: 95% bootstrap intervals.</p>"]
    for name, (title, command) in SECTIONS.items():
        parts.append(f"<h2>{escape(title)}</h2>")
        report = results.report(name)
        if report is None:
            parts.append(f"<p>Not run yet: <code>whyso eval {escape(command)}</code></p>")
            continue
        headings, *rows = report.rows()
        table = _cells("th", headings) + "".join(_cells("td", row) for row in rows)
        made = ", ".join(
            f"{key}: {value}" for key, value in report.run.items() if value is not None
        )
        notes = (f"<p>{escape(note)}</p>" for note in (*report.notes, made))
        parts += [f"<table>{table}</table>", *notes, *_plots(report)]
    head = f'<meta charset="utf-8"><title>whyso: evaluation</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


def regenerate(manual: Path, results: Results) -> bool:
    """Rewrites each marked table that has a report, and says if any changed. The prose stays."""

    def table(found: re.Match[str]) -> str:
        report = results.report(found[2])
        if report is None or SAMPLE_NOTE in report.notes:
            return found[0]
        headings, *rows = report.rows()
        lines = [
            "| " + " | ".join(row) + " |" for row in (headings, ["---"] * len(headings), *rows)
        ]
        notes = "".join(f"\n{note}\n" for note in report.notes[:1] if note.startswith("Judge"))
        return found[1] + "\n".join(lines) + "\n" + notes + found[3]

    before = manual.read_text(encoding="utf-8")
    if (after := _TABLE.sub(table, before)) != before:
        manual.write_text(after, encoding="utf-8")
    return after != before


def _cells(tag: str, texts: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"


def _plots(report: Report) -> list[str]:
    measured = next(iter(report.systems.values()), {})
    pairs = (("recall", "precision"), ("wrongly_declined", "declined"))
    drawn = [plots.scatter(report.systems, *pair) for pair in pairs if pair[0] in measured]
    has_ihum = all(label in measured for label in IHUM)
    return drawn + ([plots.ihum_bars(report.systems)] if has_ihum else [])
