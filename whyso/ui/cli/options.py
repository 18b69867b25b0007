"""Options that several commands share, and the Whyso object that they configure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from whyso.settings import Device
from whyso.ui.cli.console import TerminalReporter

if TYPE_CHECKING:
    from whyso.api import Whyso
    from whyso.evals.runner import Runner

reporter = TerminalReporter()

Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Model = Annotated[
    str | None,
    Option(
        help="The chat model: ollama:NAME, openai:NAME or anthropic:NAME; or a small one to run "
        "here, as local, a Hugging Face name or a folder."
    ),
]
BaseUrl = Annotated[str | None, Option(help="The model server's address, such as llama.cpp's.")]
Miner = Annotated[
    str | None,
    Option(
        "--miner",
        metavar="FOLDER|chat",
        help="A folder that `whyso train` wrote, or `chat` to have the chat model mine.",
    ),
]
DeviceOption = Annotated[
    Device | None,
    Option(help="Where models run. With auto, only training and chat models use a GPU."),
]
Web = Annotated[
    bool | None,
    Option("--web/--no-web", help="Also search the web. Words of your question leave the machine."),
]
In = Annotated[
    str | None, Option("--in", metavar="NAME", help="Only this source, as `whyso status` names it.")
]
Since = Annotated[
    str | None, Option(metavar="DATE", help="Only threads opened then or later, such as 2024-02.")
]
Before = Annotated[str | None, Option(metavar="DATE", help="Only threads opened before then.")]
Data = Annotated[
    Path | None,
    Option(help="The folder that holds labelled/ and corpora/; else a tiny bundled sample."),
]
OwnData = Annotated[Path, Option(help="The folder that holds labelled/ and corpora/.")]
ResultsFolder = Annotated[
    Path | None,
    Option(
        "--results", help="Where reports and finished items are kept; else evals/ in the store."
    ),
]
SplitOption = Annotated[Literal["train", "dev", "test"], Option(help="Choose on dev; report test.")]
Limit = Annotated[int | None, Option(min=1, help="Score only so many.")]
Seed = Annotated[int, Option(help="Chooses the sample that --limit takes.")]
AtOnce = Annotated[int, Option(min=1, help="How many items may wait for a model's server at once.")]
AT_ONCE = 4


def open_whyso(**settings: Any) -> "Whyso":
    from whyso.api import Whyso
    from whyso.settings import load_settings

    return Whyso(load_settings(**settings), reporter)


def open_runner(
    data: Path | None,
    results: Path | None,
    limit: int | None = None,
    at_once: int = 1,
    **settings: Any,
) -> "Runner":
    from whyso.evals.labelled import DataFolder
    from whyso.evals.results import Results
    from whyso.evals.runner import Runner
    from whyso.settings import load_settings

    chosen = load_settings(**settings)
    saved = Results(results or chosen.home / "evals")
    return Runner(DataFolder(data), chosen, saved, reporter, limit, at_once)
