"""The MCP server: the recorded answers, for a coding agent. No chat model runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from whyso.api import Whyso
from whyso.errors import WhysoError
from whyso.ui.render.markdown.answer import answer_context
from whyso.ui.render.markdown.context import blame_context, history_context, thread_context

_INSTRUCTIONS = (
    "whyso quotes why a project's code was designed as it is, from its Jira and GitHub threads. "
    "Call blame before changing code whose purpose is unclear."
)


def build_server(whyso: Whyso) -> MCPServer:
    server = MCPServer("whyso", instructions=_INSTRUCTIONS, log_level="WARNING")
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)

    @tool
    def why(question: str) -> str:
        """Why something was designed this way, in quotes from the project's threads.

        The reply says "Answered" and gives the reason; or "Unsure", and gives sentences that may
        be the reason, to be checked with show; or "Nothing on record".
        """
        with _failures_told():
            return answer_context(whyso.ask(question, quick=True, early=True))

    @tool
    def show(key: str) -> str:
        """One stored thread's problem, options and arguments.

        A key looks like PROJ-12, owner/repo#12 or mail-1a2b3c4d.
        """
        with _failures_told():
            return thread_context(whyso.show(key))

    @tool
    def history(topic: str) -> str:
        """How a matter evolved: a dated, quoted line for each change, oldest first."""
        with _failures_told():
            return history_context(whyso.history(topic))

    @tool
    def blame(file: str, line: int | None = None, end_line: int | None = None) -> str:
        """Why lines of a file in git are as they are, and what to know before changing them.

        Give the file's absolute path.
        """
        place = file if line is None else f"{file}:{line}-{end_line or line}"
        with _failures_told():
            return blame_context(whyso.blame(place))

    return server


@contextmanager
def _failures_told() -> Iterator[None]:
    """The SDK hides the message of any other error from the client."""
    try:
        yield
    except (WhysoError, OSError) as error:
        raise ToolError(str(error)) from error
