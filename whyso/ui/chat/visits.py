"""What every action of the page is given, and how one shows work that is under way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from whyso.api import Whyso
from whyso.records import Notice, Step
from whyso.ui.chat.jobs import Job, Jobs, Progress, Work
from whyso.ui.chat.suggesting import Suggester
from whyso.ui.render.html.progress import steps_html, warnings_html
from whyso.ui.render.html.tags import Html, tag

# An action replies with parts of the page. Each takes the place of the element that has its id.
Parts = list[Html]


@dataclass(frozen=True)
class Site:
    whyso: Whyso
    is_shared: bool  # it has a login, so a visitor need not be the store's owner
    uploads: set[str]  # the files that Gradio has received
    suggester: Suggester
    jobs: Jobs = field(default_factory=Jobs)


@dataclass(frozen=True)
class Visit:
    site: Site
    visitor: str  # stands for one browser
    tab: str = ""  # stands for one of its tabs
    conversation: str = ""  # the one that is open there

    @property
    def whyso(self) -> Whyso:
        return self.site.whyso

    def jobs_at(self, place: str) -> list[Job]:
        return self.site.jobs.of(self.visitor, place)

    def start(self, place: str, job: Job, work: Work) -> None:
        self.site.jobs.start(self.visitor, place, job, work)

    def restart(self, view: str, job: Job, work: Work) -> None:
        """In place of what this view of this tab was doing."""
        self.site.jobs.clear(self.visitor, f"{view} {self.tab}")
        self.start(f"{view} {self.tab}", job, work)

    def progress_in(self, view: str) -> Progress:
        """Of a job that the server has forgotten, there is nothing to show."""
        jobs = self.jobs_at(f"{view} {self.tab}")
        return jobs[-1].progress if jobs else Progress("", "", "", None)


def watching(jobs: Sequence[Progress]) -> dict[str, str]:
    """The attributes that have the page ask for a part again, until these jobs are over."""
    running = " ".join(job.edition for job in jobs if job.doing is not None)
    return {"data_watch": running} if running else {}


def progress_html(job: Progress, warnings: Iterable[Notice] = ()) -> Html:
    notices = dict.fromkeys([*warnings, *job.each(Notice)])
    steps = steps_html(job.each(Step), job.doing, job.id if job.stoppable else None)
    return tag("div", steps, warnings_html(notices))


def toast(text: str, **attributes: str) -> Html:
    return tag("div", text, id="toast", popover="manual", role="status", **attributes)
