"""Web background: DuckDuckGo, the pages' main text, FAISS, and the nearest passages."""

import hashlib
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import faiss
import trafilatura

from whyso.errors import SourceError
from whyso.models.downloads import first_line
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.records import Notice, WebPassage
from whyso.retrieval.fetching import AddressRule, fetch_page, is_public
from whyso.text.convert import convert
from whyso.text.sentences import sentence_groups
from whyso.text.words import stems

_PAGES_A_PASSAGE = 4
_PASSAGES_A_PAGE = 12
_FETCHES_AT_ONCE = 8
_CACHE_SECONDS = 30 * 24 * 3600


class Background(NamedTuple):
    passages: list[WebPassage]
    searches: list[str]  # the phrases that were needed
    warnings: list[Notice]


class Web:
    def __init__(
        self,
        cache: Path,
        embedder: Embedder,
        reporter: Reporter,
        search: Callable[[str], list[str]],
        allowed: AddressRule = is_public,
    ) -> None:
        self._cache, self._embedder, self._reporter = cache, embedder, reporter
        self._search, self._allowed = search, allowed

    def passages(
        self, phrases: list[str], topic: str, limit: int, avoid: Sequence[str] = ()
    ) -> Background:
        """The passages nearest to `topic`. A web that cannot be read is a warning.

        Search engines throttle after a few searches, so a phrase is searched for only if those
        before it found fewer pages than there are to be passages.
        """
        searches: list[str] = []
        links: list[str] = []
        causes = []
        for phrase in phrases:
            if len(links) >= limit:
                break
            searches.append(phrase)
            self._reporter.say(f"Searching DuckDuckGo for: {phrase}")
            try:
                results = self._search(phrase)
            except (SourceError, OSError) as error:
                causes.append(first_line(error))
                continue
            usable = (link for link in results if not any(is_copy(link, own) for own in avoid))
            links = list(dict.fromkeys([*links, *usable]))[: _PAGES_A_PASSAGE * limit]
        with ThreadPoolExecutor(_FETCHES_AT_ONCE) as pool:
            pages = list(pool.map(self._main_text, links))
        found = [
            p for link, page in zip(links, pages, strict=True) for p in _cut(link, page, topic)
        ]
        warnings = []
        if causes:
            text = f"A web search gave nothing: offline, throttled or no results ({causes[0]})."
            warnings.append(Notice(code="web_failed", text=text))
        elif not found:
            warnings.append(Notice(code="web_failed", text="No web page found could be read."))
        if not found:
            return Background([], searches, warnings)
        vectors = self._embedder.embed([topic, *(passage.text for passage in found)])
        index = faiss.IndexFlatIP(vectors.shape[1])
        index.add(vectors[1:])
        _, rows = index.search(vectors[:1], min(limit, len(found)))
        return Background([found[row] for row in rows[0]], searches, warnings)

    def _main_text(self, link: str) -> str:
        file = self._cache / f"{_digest(link)}.txt"
        if file.exists() and time.time() - file.stat().st_mtime < _CACHE_SECONDS:
            return file.read_text(encoding="utf-8", errors="replace")
        try:
            text = trafilatura.extract(fetch_page(link, self._allowed)) or ""
        except SourceError:
            return ""
        self._cache.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return text


def is_copy(link: str, page: str) -> bool:
    """Whether a link leads to the page, to a part of it, or to a mirror or archive of it."""
    path = urlsplit(page).path.rstrip("/").lower()
    # Mirrors change the host. What follows a page's number is a title that may change too.
    numbered = re.match(r".*?/\d+(?=/|$)", path)
    own = numbered[0] if numbered else path or urlsplit(page).netloc.lower()
    return bool(re.search(re.escape(own) + r"(?![\w-])", link.lower()))


def _cut(link: str, page: str, topic: str) -> list[WebPassage]:
    """The page's passages that share most words with the topic, since embedding takes time."""
    text, sentences, _ = convert(page.replace("\n", "\n\n"), "plain")
    pieces = [text[group[0][0] : group[-1][1]] for group in sentence_groups(sentences, 250)]
    wanted = stems(topic)
    pieces.sort(key=lambda piece: -len(wanted & stems(piece)))
    return [
        WebPassage(id="w" + _digest(link + piece)[:12], url=link, text=piece)
        for piece in pieces[:_PASSAGES_A_PAGE]
    ]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
