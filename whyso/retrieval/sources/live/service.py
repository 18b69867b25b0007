"""Requests to one tracker: they wait out rate limits, retry, and word what goes wrong."""

import time
from dataclasses import dataclass, field
from typing import Any

import httpx

from whyso.errors import SourceError
from whyso.models.downloads import first_line
from whyso.progress import Reporter
from whyso.records import Notice, Thread

_SECONDS = 60
_RETRIES = 3
_MOST_WAITS = 8
_LONGEST_WAIT = 3700


@dataclass(frozen=True)
class Batch:
    """Threads to store. Once they are, reading can go on from `cursor`."""

    threads: list[Thread] = field(default_factory=list)
    cursor: dict[str, Any] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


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
            timeout=_SECONDS,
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
        failures = waits = 0
        while True:
            try:
                response = self._client.request(method, url, **options)
            except httpx.HTTPError as error:
                if failures == retries or isinstance(error, httpx.ConnectError):
                    cause = first_line(error)
                    raise SourceError(f"{url.host} could not be reached: {cause}") from error
            else:
                if (seconds := _seconds_to_wait(response, waits)) is not None:
                    if (waits := waits + 1) > _MOST_WAITS:
                        raise SourceError(
                            f"{url.host} keeps limiting requests; `whyso sync` resumes"
                        )
                    self._count_down(seconds)
                    continue
                if response.status_code < 500 or failures == retries:
                    return self._checked(response)
            time.sleep(2**failures / 2)
            failures += 1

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


def _seconds_to_wait(response: httpx.Response, waits: int) -> int | None:
    """None if the reply is not about a rate limit."""
    status, headers = response.status_code, response.headers
    if status not in (403, 429) and not _is_graphql_limit(response):
        return None
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if retry_after.isdigit():
        seconds = int(retry_after)
    elif headers.get("x-ratelimit-remaining") == "0" and reset.isdigit():
        seconds = int(reset) - int(time.time()) + 1
    elif status == 403 and "rate limit" not in response.text.lower():
        return None
    else:
        seconds = 60 * 2**waits
    return min(max(seconds, 1), _LONGEST_WAIT)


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
