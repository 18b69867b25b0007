"""Requests to one tracker: they wait out rate limits, retry, and word what goes wrong."""

import math
import os
import re
import time
from typing import Any
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies

import httpx2
from tenacity import (
    RetryCallState,
    RetryError,
    Retrying,
    retry_if_exception,
    retry_if_result,
    stop_after_attempt,
    stop_before_delay,
    wait_exponential,
)

from whyso.errors import SourceError, unusable_proxy
from whyso.models.downloads import first_line
from whyso.retrieval.sources.live import Sync

_TIMEOUT_SECONDS = 60
_RETRIES = 3
_MOST_WAITS = 8
_URGENT_WAIT = 15  # seconds
_LONGEST_WAIT = 3700  # seconds: a little over the hour after which GitHub's limit is reset
LOOPBACK = {"localhost", "127.0.0.1", "::1"}


class Refused(SourceError):
    """The tracker answered, with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class NeedsToken(SourceError):
    """The tracker takes this request only with a token, or with another one."""


class TooHeavy(SourceError):
    """The tracker gave up on a request, and may manage it in smaller pages."""


class Service:
    def __init__(
        self,
        api: str,
        token: str | None,
        advice: str,
        sync: Sync,
        token_header: str = "Authorization",
        **headers: str,
    ) -> None:
        """`advice` says how to give this tracker a token."""
        self.api, self.has_token = _parsed(api), bool(token)
        self.advice, self._reporter = advice, sync.reporter
        self.requests_left = math.inf  # Retries and redirects count too.
        self.reserved = 0  # so many of them are promised to other threads
        self._most_waiting = _URGENT_WAIT if sync.is_urgent else math.inf
        if token:
            headers[token_header] = token
        for name, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                what = "the token" if name == token_header else name
                raise SourceError(f"{what} holds a character that cannot be sent; {advice}")
        self._own_headers, self._secret = list(headers), (token or "").rpartition(" ")[2]
        try:
            # The client trusts the system's certificates.
            self._client = httpx2.Client(
                headers={"User-Agent": "whyso", "Accept": "application/json", **headers},
                timeout=_TIMEOUT_SECONDS,
                follow_redirects=True,
                event_hooks={"request": [self._before_sending]},
            )
        except (ImportError, ValueError, httpx2.InvalidURL) as error:
            raise SourceError(unusable_proxy(error)) from error
        except OSError as error:
            raise SourceError(f"SSL_CERT_FILE or SSL_CERT_DIR cannot be used: {error}") from error

    @property
    def has_spare(self) -> bool:
        """Whether a request may go to the rest of a thread that has come in part."""
        return self.requests_left > self.reserved

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: Any) -> Any:
        return self.json(self.send("GET", path, params=query or None))

    def json(self, response: httpx2.Response) -> Any:
        try:
            return response.json()
        except ValueError as error:
            raise SourceError(
                f"{self.api.host} sent a page that is not JSON, perhaps a login; {self.advice}"
            ) from error

    def send(
        self, method: str, path: str, retries: int = _RETRIES, **options: Any
    ) -> httpx2.Response:
        return self._checked(self.reply(method, path, retries, **options))

    def reply(
        self, method: str, path: str, retries: int = _RETRIES, **options: Any
    ) -> httpx2.Response:
        """As `send`, but an error that the tracker answers with is returned and not raised."""
        url = _parsed(path if "://" in path else f"{self.api}{path}")
        if (url.scheme, url.netloc) != (self.api.scheme, self.api.netloc):
            raise SourceError(
                f"{self.api.host} pointed to another site, {url.host}, for its next page"
            )
        retrying = Retrying(
            retry=retry_if_exception(_is_worth_retrying)
            | retry_if_result(lambda reply: reply.is_server_error),
            wait=wait_exponential(multiplier=0.5),
            stop=stop_after_attempt(retries + 1),
            retry_error_callback=_last_outcome,
        )
        try:
            return retrying(self._within_rate_limit, method, url, **options)
        # The last two come from a host name or a port that cannot exist, perhaps the proxy's.
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, OverflowError) as error:
            way = " (a proxy is set)" if getproxies().keys() & {url.scheme, "all"} else ""
            raise SourceError(
                f"{url.host} could not be reached{way}: {first_line(error)}"
            ) from error

    def _before_sending(self, request: httpx2.Request) -> None:
        if self.requests_left < 1:
            raise SourceError(f"{self.api.host} needs more requests than one question may take")
        self.requests_left -= 1
        url = request.url
        # A redirect may lead to another site, and the client would drop only Authorization.
        if url.netloc != self.api.netloc or url.scheme not in (self.api.scheme, "https"):
            for name in self._own_headers:
                request.headers.pop(name, None)

    def _within_rate_limit(self, method: str, url: httpx2.URL, **options: Any) -> httpx2.Response:
        retrying = Retrying(
            retry=retry_if_result(_is_rate_limit),
            wait=_seconds_to_wait,
            sleep=lambda seconds: self._count_down(int(seconds)),
            stop=stop_after_attempt(_MOST_WAITS + 1) | stop_before_delay(self._most_waiting),
        )
        try:
            return retrying(self._client.request, method, url, **options)
        except RetryError as error:
            advice = "" if self.has_token else f", or {self.advice}"
            raise SourceError(
                f"{url.host} keeps limiting requests; try again later{advice}"
            ) from error

    def _checked(self, response: httpx2.Response) -> httpx2.Response:
        status, host = response.status_code, self.api.host
        # Jira answers 200, and shows no issues, to a token that has expired.
        login = response.headers.get("x-seraph-loginreason", "")
        if status == 401 and "scope does not match" in response.text.lower():
            raise SourceError(
                f"{host} says that the token lacks a scope for {response.url.path}; "
                "make one with the scopes read:jira-work and read:jira-user"
            )
        if status == 401 or "FAILED" in login or "DENIED" in login:
            what = (
                "refused the token, which may have expired" if self.has_token else "needs a token"
            )
            raise NeedsToken(f"{host} {what}; {self.advice}")
        if response.is_success:
            return response
        advice = f"; if it is private, {self.advice}" if status in (400, 403, 404) else ""
        said = f"{host} answered {status} for {response.url.path}{_message(response, self._secret)}"
        raise TooHeavy(said) if status in (502, 504) else Refused(said + advice, status)

    def _count_down(self, seconds: int) -> None:
        task = f"Waiting {seconds} s for the rate limit of {self.api.host}"
        self._reporter.say(task + ("" if self.has_token else f"; to raise it, {self.advice}"))
        for waited in range(1, seconds + 1):
            time.sleep(1)
            self._reporter.step(task, waited, seconds)


def token_in(*variables: str) -> str | None:
    """The value of the first of these environment variables that is set."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)


def address_in(*variables: str) -> SplitResult | None:
    """The site that one of these environment variables names, as a URL or as a bare host."""
    if not (named := token_in(*variables)):
        return None
    try:
        parts = urlsplit(named if "://" in named else f"//{named}")
    except ValueError as error:
        raise SourceError(f"{variables[0]} is not an address: {error}") from error
    return parts._replace(netloc=parts.netloc.lower(), path=parts.path.rstrip("/"))


def is_named(url: SplitResult, address: SplitResult | None) -> bool:
    """Whether the URL is on that site. A bare host means HTTPS, unless it is this machine."""
    if not address or url.netloc != address.netloc:
        return False
    return url.scheme in ("https", address.scheme) or url.hostname in LOOPBACK


def _parsed(url: str) -> httpx2.URL:
    try:
        return httpx2.URL(url)
    except httpx2.InvalidURL as error:
        raise SourceError(f"{url[:200]} is not a URL: {error}") from error


def _is_worth_retrying(error: BaseException) -> bool:
    # A host that takes no connection at all is most often a mistyped one.
    return isinstance(error, httpx2.HTTPError) and not isinstance(error, httpx2.ConnectError)


def _last_outcome(state: RetryCallState) -> httpx2.Response:
    """The reply to the latest attempt. If that attempt raised an error, this raises it again."""
    assert state.outcome
    response: httpx2.Response = state.outcome.result()
    return response


def _is_rate_limit(response: httpx2.Response) -> bool:
    if response.status_code == 403:
        # GitHub gives this status both for a rate limit and for a lack of permission.
        return _stated_wait(response) is not None or "rate limit" in response.text.lower()
    return response.status_code == 429 or _is_graphql_limit(response)


def _seconds_to_wait(state: RetryCallState) -> float:
    """As long as the reply says. If it does not say, a minute that doubles each time."""
    stated = _stated_wait(_last_outcome(state))
    seconds = wait_exponential(multiplier=60)(state) if stated is None else stated
    return min(max(seconds, 1), _LONGEST_WAIT)


def _stated_wait(response: httpx2.Response) -> int | None:
    headers = response.headers
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if retry_after.isdigit():
        return int(retry_after)
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdigit():
        return int(reset) - int(time.time()) + 1
    # Discourse states some of its limits only in the body.
    found = re.search(rb'"wait_seconds": ?(\d{1,9})', response.content)
    return int(found[1]) if found else None


def _is_graphql_limit(response: httpx2.Response) -> bool:
    if response.request.method != "POST" or b'"RATE_LIMIT' not in response.content:
        return False
    errors = response.json().get("errors") or ()
    return any(error.get("type", "").startswith("RATE_LIMIT") for error in errors)


def _message(response: httpx2.Response, secret: str) -> str:
    try:
        body = response.json()
        said = body.get("message") or body.get("error_description")
        said = said or (body.get("errorMessages") or body["errors"])[0]
    except (ValueError, LookupError, AttributeError, TypeError):
        return ""
    return f" ({(str(said).replace(secret, '***') if secret else str(said))[:200]})"
