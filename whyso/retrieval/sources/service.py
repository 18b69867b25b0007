"""Requests to one tracker: they wait out rate limits, retry, and word what goes wrong."""

import math
import os
import time
from typing import Any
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


class Refused(SourceError):
    """The tracker answered, with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class TooHeavy(SourceError):
    """The tracker gave up on a request, and may manage it in smaller pages."""


class Service:
    def __init__(
        self, api: str, authorization: str | None, advice: str, sync: Sync, **headers: str
    ) -> None:
        """`advice` says how to give this tracker a token."""
        self.api, self.has_token = _parsed(api), bool(authorization)
        self.advice, self._reporter = advice, sync.reporter
        self._most_waiting = _URGENT_WAIT if sync.is_urgent else math.inf
        if authorization:
            if not (authorization.isascii() and authorization.isprintable()):
                raise SourceError(f"the token holds a character that no token has; {advice}")
            headers["Authorization"] = authorization
        try:
            # The client trusts the system's certificates, and it drops the Authorization header
            # when a redirect leads to another site.
            self._client = httpx2.Client(
                headers={"User-Agent": "whyso", "Accept": "application/json", **headers},
                timeout=_TIMEOUT_SECONDS,
                follow_redirects=True,
            )
        except (ImportError, ValueError, httpx2.InvalidURL) as error:
            raise SourceError(unusable_proxy(error)) from error
        except OSError as error:
            raise SourceError(f"SSL_CERT_FILE or SSL_CERT_DIR cannot be used: {error}") from error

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
            return self._checked(retrying(self._within_rate_limit, method, url, **options))
        # The last two come from a host name or a port that cannot exist, perhaps the proxy's.
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, OverflowError) as error:
            way = " (a proxy is set)" if getproxies().keys() & {url.scheme, "all"} else ""
            raise SourceError(
                f"{url.host} could not be reached{way}: {first_line(error)}"
            ) from error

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
            raise SourceError(f"{host} {what}; {self.advice}")
        if response.is_success:
            return response
        advice = f"; if it is private, {self.advice}" if status in (400, 403, 404) else ""
        said = f"{host} answered {status} for {response.url.path}{_message(response)}"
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
    return None


def _is_graphql_limit(response: httpx2.Response) -> bool:
    if response.request.method != "POST" or b'"RATE_LIMIT' not in response.content:
        return False
    errors = response.json().get("errors") or ()
    return any(error.get("type", "").startswith("RATE_LIMIT") for error in errors)


def _message(response: httpx2.Response) -> str:
    try:
        body = response.json()
        said = body.get("message") or body["errorMessages"][0]
    except (ValueError, LookupError, AttributeError):
        return ""
    secret = response.request.headers.get("authorization", "").rpartition(" ")[2]
    return f" ({(str(said).replace(secret, '***') if secret else str(said))[:200]})"
