"""GitLab's own search. Without a token it covers only titles and descriptions."""

from collections.abc import Iterator, Sequence
from functools import partial

from whyso.records import Notice
from whyso.retrieval.sources.gitlab.live import GitLabPlace, Tracker
from whyso.retrieval.sources.live import Sync
from whyso.retrieval.sources.searching import HITS_A_PAGE, Hit, TrackerSearch
from whyso.retrieval.sources.service import Refused

_SECTIONS = {"Issue": "issues", "MergeRequest": "merge_requests"}


class GitLabSearch(TrackerSearch):
    def __init__(self, place: GitLabPlace, sync: Sync) -> None:
        self._tracker = Tracker(place, sync)
        self.service, self._sections = self._tracker.service, [*_SECTIONS.values()]

    def find(self, words: Sequence[str]) -> Iterator[list[Hit]]:
        query, tracker = {"search": " ".join(words), "per_page": HITS_A_PAGE}, self._tracker
        for section in [*self._sections]:
            try:
                if self.service.has_token:
                    items = self.service.get("search", scope=section, **query)
                else:
                    items = self.service.get(section, **query)
            except Refused as error:
                # A project may have turned one of the two off.
                if error.status != 403 or self._sections == [section]:
                    raise
                self._sections.remove(section)
            else:
                yield [Hit(f"{section} {i['iid']}", partial(tracker.thread, i)) for i in items]
        if self.service.has_token:
            parents = dict.fromkeys(
                (_SECTIONS[note["noteable_type"]], note["noteable_iid"])
                for note in self.service.get("search", scope="notes", **query)
                if note["noteable_type"] in _SECTIONS and not note.get("system")
            )
            yield [Hit(f"{s} {iid}", partial(tracker.fetch, s, iid), 2) for s, iid in parents]

    def notices(self) -> list[Notice]:
        notices = []
        for section in {*_SECTIONS.values()} - {*self._sections}:
            text = (
                f"The project's {section.replace('_', ' ')} were not searched: "
                "they are turned off, or only its members may see them."
            )
            notices.append(Notice(code="partly_searched", text=text))
        if not self.service.has_token:
            text = "Without a token GitLab neither searches nor shows comments"
            notices.append(Notice(code="comments_missing", text=f"{text}; {self.service.advice}"))
        return notices
