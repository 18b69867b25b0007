"""Finds out what an address stands for. `HOST/a/b` may be on GitHub Enterprise or on GitLab.

What a host says decides only how it is read. Each kind sends its token only to the site that the
user set it for, so a host gains nothing by claiming to be of another kind.
"""

from contextlib import closing, suppress

from whyso.errors import SourceError
from whyso.retrieval.sources.live import KIND, Place, Sync, places_at_url, unknown_address
from whyso.retrieval.sources.service import Service
from whyso.retrieval.store.sources import Sources

# The only kind with addresses in doubt that does not note its KIND, as older stores do not.
_UNMARKED = "github"


def identify(url: str, stored: Sources, sync: Sync) -> Place:
    places = places_at_url(url)
    if places[0].is_certain:
        return places[0]
    for place in places:
        source = stored.at(place.location)
        if source and stored.cursor(source).get(KIND, _UNMARKED) == place.kind:
            return place
    # A site behind a login may not show what it is. Then the user's settings say it.
    named = [place for place in places if place.is_set_up]
    try:
        if recognised := next((place for place in places if _is_recognised(place, sync)), None):
            return recognised
    except SourceError:
        if not named:
            raise
    unmarked = [place for place in named or places if place.kind == _UNMARKED]
    if likely := unmarked or named:
        return likely[0]
    raise unknown_address(url)


def _is_recognised(place: Place, sync: Sync) -> bool:
    """Asks the host, with no token."""
    if not place.telltale:
        return False
    with closing(Service(place.telltale, None, "try again later", sync)) as service:
        reply, body = service.reply("GET", place.telltale), None
    if reply.is_server_error:
        raise SourceError(f"{service.api.host} answered {reply.status_code}; try again later")
    with suppress(ValueError):
        body = reply.json()
    return place.recognises(reply.headers, body if isinstance(body, dict) else {})
