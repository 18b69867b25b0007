"""Before a request reaches Gradio: whose it is, where it is from, and what it may ask for."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyso.errors import WhysoError

_COOKIE = "whyso-visitor"
_SECRET = re.compile(r"[\w-]{43}", re.ASCII)
_SECONDS_REMEMBERED = 400 * 24 * 3600  # the longest that browsers allow; each visit renews it
# Gradio's own page asks for scripts and fonts from other sites. The browser is told to refuse.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
# The rest of Gradio's API is closed. Among other things it serves files, and fetches any address.
_API = "/gradio_api/"
_API_IN_USE = {"component_server", "upload", "login_check", "startup-events", "info", "app_id"}


def visitor_of(cookies: Mapping[str, str]) -> str:
    """A name for one browser, from which its secret cannot be told. A team may share a login."""
    if not _SECRET.fullmatch(secret := cookies.get(_COOKIE, "")):
        raise WhysoError("this page needs its cookie to keep your conversations apart; reload it")
    return hashlib.sha256(secret.encode()).hexdigest()


def guarded(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        request, path = HTTPConnection(scope), scope["path"]

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                headers["Referrer-Policy"] = "same-origin"
                if path == "/":
                    headers.append("Set-Cookie", _cookie(request))
            await send(message)

        is_closed = _API in path and path.partition(_API)[2].rstrip("/") not in _API_IN_USE
        refused = is_closed or _is_from_another_site(request)
        reply = PlainTextResponse("Not allowed", 403) if refused else app
        await reply(scope, receive, with_headers)

    return serve


def _cookie(request: HTTPConnection) -> str:
    secret = request.cookies.get(_COOKIE, "")
    secret = secret if _SECRET.fullmatch(secret) else secrets.token_urlsafe(32)
    return f"{_COOKIE}={secret}; Max-Age={_SECONDS_REMEMBERED}; Path=/; HttpOnly; SameSite=Lax"


def _is_from_another_site(request: HTTPConnection) -> bool:
    """Off loopback, Gradio lets any site's script use a visitor's login. A link has no Origin."""
    headers = request.headers
    if "origin" not in headers:
        return False
    if "sec-fetch-site" in headers:  # It is right even behind a proxy that changes the Host.
        return headers["sec-fetch-site"] != "same-origin"
    return urlsplit(headers["origin"]).netloc != headers.get("host")
