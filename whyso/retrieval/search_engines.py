"""Asks a web search engine for links, slowly enough that it keeps answering."""

import math
import threading
import time

from whyso.errors import SourceError
from whyso.lazy import LOADING
from whyso.models.downloads import first_line
from whyso.progress import Reporter

_RESULTS_A_PHRASE = 20
_SECONDS_BETWEEN_SEARCHES = 3
# A throttled search looks just like one with no results. After this many in a row, the engine is
# taken to be throttling and is left alone for a while, since asking again would prolong that.
_FAILURES_BEFORE_A_REST = 2
_SECONDS_OF_REST = 60


class SearchEngines:
    """DuckDuckGo, and after it the engine that the user allows as a fallback, if any."""

    def __init__(self, fallback: str | None, reporter: Reporter) -> None:
        self._first, self._reporter = _Engine("duckduckgo"), reporter
        self._fallback = _Engine(fallback) if fallback else None

    def links(self, phrase: str) -> list[str]:
        try:
            return self._first.links(phrase)
        except SourceError:
            if not self._fallback:
                raise
        self._reporter.say(f"DuckDuckGo gave nothing; searching {self._fallback.name} instead")
        return self._fallback.links(phrase)


class _Engine:
    """One engine, by the name that the ddgs library has for it. Threads take turns to use it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._turn = threading.Lock()
        self._last_search = -math.inf
        self._failures = 0

    def links(self, phrase: str) -> list[str]:
        with self._turn:
            idle = time.monotonic() - self._last_search
            if self._failures >= _FAILURES_BEFORE_A_REST and idle < _SECONDS_OF_REST:
                raise SourceError(f"{self.name} has stopped answering")
            time.sleep(max(_SECONDS_BETWEEN_SEARCHES - idle, 0))
            try:
                links = self._ask(phrase)
            except Exception as error:  # ddgs passes on its HTTP client's errors too
                self._failures += 1
                raise SourceError(f"{self.name}: {first_line(error)}") from error
            finally:
                self._last_search = time.monotonic()
            self._failures = 0
            return links

    def _ask(self, phrase: str) -> list[str]:
        with LOADING:  # ddgs imports most of itself when its first client is made.
            from ddgs import DDGS
            from ddgs.engines import ENGINES

            client = DDGS()
        # Given a name that it no longer knows, ddgs would send the phrase to all of its engines.
        if self.name not in ENGINES["text"]:
            raise SourceError("the installed ddgs library does not have this engine")
        results = client.text(phrase, backend=self.name, max_results=_RESULTS_A_PHRASE)
        return [result["href"] for result in results if result.get("href")]
