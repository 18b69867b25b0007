"""Requests to one tracker: they wait out rate limits, retry, and word what goes wrong."""

import os
import time
from typing import Any

import httpx
from tenacity import (
    RetryCallState,
    RetryError,
    Retrying,
    retry_if_exception,
    retry_if_result,
    stop_after_attempt,
    wait_exponential,
)

from whyso.errors import SourceError
from whyso.models.downloads import first_line
from whyso.progress import Reporter

_TIMEOUT_SECONDS = 60
_RETRIES = 3
_MOST_WAITS = 8
_LONGEST_WAIT = 3700  # seconds: a little over the hour after which GitHub's limit is reset


class Refused(SourceError):
    """The tracker answered, with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Service:
    def __init__(
        self, api: str, authorization: str | None, advice: str, reporter: Reporter, **headers: str
    ) -> None:
        """`advice` says how to give this tracker a token."""
        self.api, self.has_token = httpx.URL(api), bool(authorization)
        self._advice, self._reporter = advice, reporter
        if authorization:
            if not (authorization.isascii() and authorization.isprintable()):
                raise SourceError(f"the token holds a character that no token has; {advice}")
            headers["Authorization"] = authorization
        # httpx drops the Authorization header when a redirect leads to another site.
        self._client = httpx.Client(
            headers={"User-Agent": "whyso", "Accept": "application/json", **headers},
            timeout=_TIMEOUT_SECONDS,
            follow_redirects=True,
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: Any) -> Any:
        return self.json(self.send("GET", path, params=query or None))

    def json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError as error:
            raise SourceError(
                f"{self.api.host} sent a page that is not JSON, perhaps a login; {self._advice}"
            ) from error

    def send(
        self, method: str, path: str, retries: int = _RETRIES, **options: Any
    ) -> httpx.Response:
        url = httpx.URL(path if "://" in path else f"{self.api}{path}")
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
        except httpx.HTTPError as error:
            raise SourceError(f"{url.host} could not be reached: {first_line(error)}") from error

    def _within_rate_limit(self, method: str, url: httpx.URL, **options: Any) -> httpx.Response:
        retrying = Retrying(
            retry=retry_if_result(_is_rate_limit),
            wait=_seconds_to_wait,
            sleep=lambda seconds: self._count_down(int(seconds)),
            stop=stop_after_attempt(_MOST_WAITS + 1),
        )
        try:
            return retrying(self._client.request, method, url, **options)
        except RetryError as error:
            raise SourceError(
                f"{url.host} keeps limiting requests; `whyso sync` resumes"
            ) from error

    def _checked(self, response: httpx.Response) -> httpx.Response:
        status, host = response.status_code, self.api.host
        # Jira answers 200, and shows no issues, to a token that has expired.
        login = response.headers.get("x-seraph-loginreason", "")
        if status == 401 or "FAILED" in login or "DENIED" in login:
            what = (
                "refused the token, which may have expired" if self.has_token else "needs a token"
            )
            raise SourceError(f"{host} {what}; {self._advice}")
        if response.is_success:
            return response
        advice = f"; if it is private, {self._advice}" if status in (400, 403, 404) else ""
        said = _message(response)
        raise Refused(f"{host} answered {status} for {response.url.path}{said}{advice}", status)

    def _count_down(self, seconds: int) -> None:
        task = f"Waiting {seconds} s for the rate limit of {self.api.host}"
        self._reporter.say(task + ("" if self.has_token else f"; to raise it, {self._advice}"))
        for waited in range(1, seconds + 1):
            time.sleep(1)
            self._reporter.step(task, waited, seconds)


def token_in(*variables: str) -> str | None:
    """The value of the first of these environment variables that is set."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)


def _is_worth_retrying(error: BaseException) -> bool:
    # A host that takes no connection at all is most often a mistyped one.
    return isinstance(error, httpx.HTTPError) and not isinstance(error, httpx.ConnectError)


def _last_outcome(state: RetryCallState) -> httpx.Response:
    """The reply to the latest attempt. If that attempt raised an error, this raises it again."""
    assert state.outcome
    response: httpx.Response = state.outcome.result()
    return response


def _is_rate_limit(response: httpx.Response) -> bool:
    if response.status_code == 403:
        # GitHub gives this status both for a rate limit and for a lack of permission.
        return _stated_wait(response) is not None or "rate limit" in response.text.lower()
    return response.status_code == 429 or _is_graphql_limit(response)


def _seconds_to_wait(state: RetryCallState) -> float:
    """As long as the reply says. If it does not say, a minute that doubles each time."""
    stated = _stated_wait(_last_outcome(state))
    seconds = wait_exponential(multiplier=60)(state) if stated is None else stated
    return min(max(seconds, 1), _LONGEST_WAIT)


def _stated_wait(response: httpx.Response) -> int | None:
    headers = response.headers
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if retry_after.isdigit():
        return int(retry_after)
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdigit():
        return int(reset) - int(time.time()) + 1
    return None


def _is_graphql_limit(response: httpx.Response) -> bool:
    if response.request.method != "POST" or b'"RATE_LIMIT' not in response.content:
        return False
    errors = response.json().get("errors") or ()
    return any(error.get("type", "").startswith("RATE_LIMIT") for error in errors)


def _message(response: httpx.Response) -> str:
    try:
        body = response.json()
        said = body.get("message") or body["errorMessages"][0]
    except (ValueError, LookupError, AttributeError):
        return ""
    secret = response.request.headers.get("authorization", "").rpartition(" ")[2]
    return f" ({(str(said).replace(secret, '***') if secret else str(said))[:200]})"
