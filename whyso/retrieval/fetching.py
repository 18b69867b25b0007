"""Fetch a page that a search engine named: from public addresses only, and within bounds."""

import ipaddress
import socket
import time
from collections.abc import Callable

import httpx2

from whyso.errors import SourceError

SECONDS = 10
MOST_BYTES = 2_000_000
MOST_REDIRECTS = 3

AddressRule = Callable[[str], bool]

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        # These forms of IPv6 carry an IPv4 address, and reach it.
        inner = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped
        if inner := inner or ip.sixtofour:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def fetch_page(link: str, allowed: AddressRule = is_public) -> bytes:
    deadline = time.monotonic() + SECONDS
    try:
        url = httpx2.URL(link)
        # No proxy is taken from the environment, but a choice of certificates is.
        trusted = httpx2.create_ssl_context()
        for _ in range(MOST_REDIRECTS + 1):
            with httpx2.Client(timeout=SECONDS / 2, trust_env=False, verify=trusted) as client:
                response = client.send(_pinned_request(client, url, allowed), stream=True)
                if not response.is_redirect:
                    return _body(response.raise_for_status(), deadline)
                url = url.join(response.headers["location"])
    except (
        httpx2.HTTPError,
        httpx2.InvalidURL,
        OSError,
        KeyError,
        ValueError,
        OverflowError,
    ) as error:
        raise SourceError(f"{link} could not be fetched: {error}") from error
    raise SourceError(f"{link} redirects too often")


def _pinned_request(client: httpx2.Client, url: httpx2.URL, allowed: AddressRule) -> httpx2.Request:
    """Goes to the very address that was checked, so a second look-up cannot give another."""
    if url.scheme not in ("http", "https"):
        raise SourceError(f"{url} is not a web page")
    found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    if not all(map(allowed, addresses)):
        raise SourceError(f"{url} is not at a public address")
    return client.build_request(
        "GET",
        url.copy_with(host=addresses[0], userinfo=b""),
        headers={"Host": url.netloc.decode(), "User-Agent": "whyso", "Accept-Encoding": "identity"},
        extensions={"sni_hostname": url.raw_host.decode()},
    )


def _body(response: httpx2.Response, deadline: float) -> bytes:
    if "html" not in response.headers.get("content-type", ""):
        raise SourceError("the reply is not a web page")
    body = b""
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MOST_BYTES or time.monotonic() > deadline:
            raise SourceError("the page is too large or too slow")
    return body
