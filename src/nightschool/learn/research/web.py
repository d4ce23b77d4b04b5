"""Fetches pages and search results, within limits of size and time. Only the owner can name a private address."""

from html.parser import HTMLParser
from ipaddress import ip_address, ip_network
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal

from nightschool.model.errors import InvalidInput

MAX_BYTES, MAX_SECONDS = 2_000_000, 20  # For one page, with its redirects.
_MAX_REDIRECTS = 5
_TRANSLATED = ip_network("64:ff9b::/96")  # NAT64: it counts as global, and leads to any IPv4 address.
_UNREAD = ("script", "style", "template", "svg", "nav", "footer")
_INLINE = ("a", "b", "code", "em", "i", "span", "strong")


def fetch(url: str, *, trusted: bool, **query: str) -> str:
    """The text at a URL. It runs on a thread of its own, since the caller's may be running an event loop."""
    with start_blocking_portal() as portal:
        return portal.call(_fetch, url, trusted, query)


def is_public(address: str) -> bool:
    ip = ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return ip.is_global and not ip.is_multicast and ip not in _TRANSLATED


async def _fetch(address: str, trusted: bool, query: dict[str, str]) -> str:
    try:
        url = httpx2.URL(address).copy_merge_params(query) if query else httpx2.URL(address)
        with anyio.fail_after(MAX_SECONDS):
            for hop in range(_MAX_REDIRECTS + 1):
                found = await _get(url, trusted=trusted and not hop)
                if isinstance(found, str):
                    return found
                url = found
    except TimeoutError:
        raise InvalidInput(f"it took more than {MAX_SECONDS} seconds") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        raise InvalidInput(f"it could not be fetched ({type(error).__name__})") from None
    raise InvalidInput(f"it redirects more than {_MAX_REDIRECTS} times")


async def _get(url: httpx2.URL, *, trusted: bool) -> str | httpx2.URL:
    """The text, or where a redirect leads."""
    if url.scheme not in ("http", "https"):
        raise InvalidInput("only http and https addresses are fetched")
    request: dict[str, Any] = {"url": url, "headers": {"Accept-Encoding": "identity"}}  # So that bytes can be counted.
    if not trusted:  # The address that was checked is the one connected to, whatever the name means a moment later.
        host = url.raw_host.decode()
        addresses = [str(found[4][0]) for found in await anyio.getaddrinfo(host, None)]
        if not all(map(is_public, addresses)):
            raise InvalidInput("it leads to a private address")
        request["headers"]["Host"] = url.netloc.decode()
        request |= {"url": url.copy_with(host=addresses[0]), "extensions": {"sni_hostname": host}}

    async with httpx2.AsyncClient(timeout=None) as client, client.stream("GET", **request) as response:
        if response.has_redirect_location:
            return url.join(response.headers["location"])
        kind = response.headers.get("content-type", "text/plain").lower()
        if not response.is_success:
            raise InvalidInput(f"the server answered {response.status_code}")
        is_packed = response.headers.get("content-encoding", "identity") != "identity"
        if is_packed or not kind.startswith(("text/", "application/json", "application/xhtml")):
            raise InvalidInput("it is not text")
        body = bytearray()
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > MAX_BYTES:
                raise InvalidInput(f"it is larger than {MAX_BYTES:,} bytes")
    text = httpx2.Response(200, headers=response.headers, content=bytes(body)).text
    return visible_text(text) if "html" in kind else text


def visible_text(html: str) -> str:
    reader = _Reader()
    reader.feed(html)
    return "\n".join(filter(None, (" ".join(block.split()) for block in reader.blocks)))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks = [""]
        self._unread = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unread += tag in _UNREAD
        self.blocks += [] if tag in _INLINE else [""]

    def handle_endtag(self, tag: str) -> None:
        self._unread = max(self._unread - (tag in _UNREAD), 0)

    def handle_data(self, data: str) -> None:
        self.blocks[-1] += "" if self._unread else data
