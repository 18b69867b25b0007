"""The Sources tab: adding, syncing and removing. No message names a path on the server."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from whyso.errors import SourceError, WhysoError
from whyso.records import Added, Notice, Source
from whyso.retrieval.store.folder import UPLOADS
from whyso.retrieval.uploads import is_upload_of
from whyso.ui.chat.forms import source_choice
from whyso.ui.chat.jobs import Job, Work, failure
from whyso.ui.chat.visits import Parts, Visit, progress_html, watching
from whyso.ui.render import wording
from whyso.ui.render.html.store import added_html, sources_html
from whyso.ui.render.html.tags import tag

# An address may hold spaces, as a Jira search does.
_BETWEEN_ADDRESSES = re.compile(r"\n|[ ,](?=https?://)")

# The visitor's name for a source, a pattern of its paths on the server, and how to read it.
_Reading = tuple[str, re.Pattern[str] | None, Callable[[], Added]]
_PLACE = "sources"


class Upload(BaseModel):
    name: str  # as the visitor knows it
    path: str  # where Gradio has put it


def sources(visit: Visit) -> Parts:
    """With the visitor's latest change, which a reload of the page does not lose."""
    jobs = [job.progress for job in visit.jobs_at(_PLACE)]
    status = visit.whyso.status()
    removable = [source for source in status.source_list if _may_remove(visit, source)]
    done = (
        tag(
            "div.outcome",
            map(added_html, job.each(Added)),
            (tag("p", line) for line in job.each(str)),
            progress_html(job),
        )
        for job in jobs
    )
    listed = tag("div", done, sources_html(status, removable), id="sources", **watching(jobs))
    return [listed, source_choice(status)]


def add(visit: Visit, urls: str = "", files: Sequence[Upload] = ()) -> Parts:
    addresses = [url for each in _BETWEEN_ADDRESSES.split(urls) if (url := each.strip(" ,\r"))]
    if not addresses and not files:
        raise WhysoError("paste a URL or choose a file")
    uploads = re.escape(str(visit.whyso.settings.home.resolve() / UPLOADS))
    readings: list[_Reading] = [(url, None, partial(_add_address, visit, url)) for url in addresses]
    for file in files:
        # It may be kept under an earlier upload's name.
        own = re.escape(Path(file.path).name)
        kept = re.compile(rf"{uploads}[/\\][\w-]+[/\\](?:{own}|[^:]{{0,255}}?\.\w+)")
        readings.append((file.name, kept, partial(_add_upload, visit, file)))
    return _begin(visit, "Reading", partial(_read_each, visit, readings))


def sync(visit: Visit, source: str) -> Parts:
    found = _listed(visit, source)
    folder = re.escape(found.location.removesuffix("/.git"))
    path = None if "://" in found.location else re.compile(rf"{folder}(?:/\.git)?")
    reading = (source, path, partial(visit.whyso.sync, source, embed=False))
    return _begin(visit, f"Reading {source}", partial(_read_each, visit, [reading]))


def remove(visit: Visit, source: str) -> Parts:
    if not _may_remove(visit, _listed(visit, source)):
        raise WhysoError(f"only the server's owner can remove {source}, with `whyso remove`")

    def work(_: Job) -> Iterator[str]:
        yield f"{source}: {wording.counted(visit.whyso.remove(source), 'thread')} removed"

    return _begin(visit, f"Removing {source}", work, stoppable=False)


def _may_remove(visit: Visit, source: Source) -> bool:
    """A removal takes words out of everyone's saved answers, and cannot be undone."""
    return not visit.site.is_shared or is_upload_of(source, visit.visitor)


def _listed(visit: Visit, name: str) -> Source:
    """The library would take a path or a thread's key too."""
    for source in visit.whyso.status().source_list:
        if source.name == name:
            return source
    raise WhysoError(f"{name} is not in the store")


def _begin(visit: Visit, doing: str, work: Work, *, stoppable: bool = True) -> Parts:
    if any(job.is_running for job in visit.jobs_at(_PLACE)):
        raise WhysoError("your last change to the sources is still running; wait, or stop it")
    visit.site.jobs.clear(visit.visitor, _PLACE)
    visit.start(_PLACE, Job(doing, stoppable=stoppable), work)
    return sources(visit)


def _read_each(visit: Visit, readings: Sequence[_Reading], job: Job) -> Iterator[Added | Notice]:
    for name, paths, read in readings:
        if job.cancelled.is_set():
            return
        try:
            added = read()
        except (WhysoError, OSError) as error:
            cause = _without_paths(str(error), paths, name)
            yield failure(cause if name in cause else f"{name}: {cause}")
        else:
            yield added.model_copy(update={"source": _without_paths(added.source, paths, name)})
            for notice in added.warnings:
                yield notice.model_copy(update={"text": _without_paths(notice.text, paths, name)})
    yield from visit.whyso.embed()


def _without_paths(text: str, paths: re.Pattern[str] | None, name: str) -> str:
    return paths.sub(lambda _: name, text) if paths else text


def _add_address(visit: Visit, url: str) -> Added:
    # Anything else would be read as a path on the server.
    if not url.startswith(("https://", "http://")):
        raise SourceError("a URL begins with https://; to add a file, upload it")
    return visit.whyso.add(url, embed=False)


def _add_upload(visit: Visit, file: Upload) -> Added:
    # The browser says where the file is, and must not be able to name any other.
    if file.path not in visit.site.uploads or not Path(file.path).is_file():
        raise SourceError("it did not arrive; upload it again")
    return visit.whyso.add_upload(Path(file.path), visit.visitor)
