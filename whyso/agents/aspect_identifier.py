"""The Aspect Identifier: which qualities, such as security or speed, a decision turns on."""

from whyso.agents import collector, prompts
from whyso.agents.branch import Branch
from whyso.agents.brief import Brief
from whyso.agents.qualities import QUALITIES, qualities_of
from whyso.agents.run import Run
from whyso.errors import ModelError
from whyso.reader.numbering import one_line

_MOST_ASPECTS = 6
_LONGEST_NAME = 60


def quote(run: Run, brief: Brief) -> list[Branch]:
    """A Branch for each quality that the arguments are surely about, and one for the rest."""
    arguments = collector.gains_and_costs(run, brief)
    about = qualities_of(run.kit.search.embedder, [each.evidence.text for each in arguments])
    standing = (name for name, each in zip(about, arguments, strict=True) if not each.struck)
    names = list(dict.fromkeys(filter(None, standing)))[: run.kit.settings.aspects or _MOST_ASPECTS]
    about = [name if name in names else "" for name in about]
    return [
        Branch(
            place,
            name,
            brief,
            QUALITIES.get(name, ""),
            sided=[each for own, each in zip(about, arguments, strict=True) if own == name],
        )
        for place, name in enumerate([*names, ""])
    ]


def write(run: Run, brief: Brief) -> list[Branch]:
    """A Branch for each aspect that the model names and defines."""
    most = run.kit.settings.aspects or _MOST_ASPECTS
    record, threads = collector.from_the_record(run, brief, brief.asked, other_threads=0)
    reply = run.chat.fill(prompts.Aspects, prompts.identify_aspects(brief, record, threads, most))
    defined = {one_line(a.name, _LONGEST_NAME): one_line(a.definition) for a in reply.aspects}
    names = [name for name in defined if name][:most]
    if not names:
        raise ModelError("it named no aspect")
    return [
        Branch(place, name, brief, defined[name], [other for other in names if other != name])
        for place, name in enumerate(names)
    ]
