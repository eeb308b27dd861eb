"""Fetching a page that the user named, within a time and a size."""

import io
import time
from urllib.request import getproxies, proxy_bypass

import urllib3

from rumorscope.sources.inputs import File, Unrecognised

SECONDS = 20.0
MAX_BYTES = 10 * 2**20
MAX_REDIRECTS = 5
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md", "text/plain": ".txt"}
_HEADERS = {"User-Agent": "rumorscope", "Accept": ", ".join(_SUFFIXES), "Accept-Encoding": "gzip"}


def fetched(url: str) -> tuple[File, str]:
    """The page, and the suffix that a file of its type has."""
    deadline = time.monotonic() + SECONDS
    retries = urllib3.Retry(
        None, connect=0, read=False, other=0, redirect=MAX_REDIRECTS, respect_retry_after_header=False
    )
    try:
        with _pool(url) as pool:
            reply = pool.request("GET", url, headers=_HEADERS, timeout=SECONDS, retries=retries, preload_content=False)
            with reply:
                suffix = _suffix(url, reply)
                return File(url, _body(url, reply, deadline)), suffix
    except (urllib3.exceptions.HTTPError, ValueError) as error:
        raise _failure(url, _cause(getattr(error, "reason", error))) from None


def _pool(url: str) -> urllib3.PoolManager:
    address = urllib3.util.parse_url(url)
    proxy = None if proxy_bypass(address.host or "") else getproxies().get(address.scheme or "")
    return urllib3.ProxyManager(proxy) if proxy else urllib3.PoolManager()


def _suffix(url: str, reply: urllib3.BaseHTTPResponse) -> str:
    kind = reply.headers.get("Content-Type", "text/html").partition(";")[0].strip().lower()
    if reply.status != 200:
        raise _failure(url, f"the server answered with status {reply.status}")
    if kind not in _SUFFIXES:
        raise _failure(url, f"it is {kind!r}, not a web page")
    return _SUFFIXES[kind]


def _body(url: str, reply: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    content = io.BytesIO()
    while chunk := reply.read1(2**16, decode_content=True):
        content.write(chunk)
        if content.tell() > MAX_BYTES:
            raise _failure(url, f"it is larger than {MAX_BYTES / 2**20:g} MiB")
        if time.monotonic() > deadline:
            raise urllib3.exceptions.TimeoutError
    return content.getvalue()


def _cause(error: object) -> str:
    # urllib3 counts a failed connection among its time-outs.
    if isinstance(error, urllib3.exceptions.NewConnectionError):
        return "no connection could be made"
    if isinstance(error, urllib3.exceptions.TimeoutError):
        return f"it took more than {SECONDS:g} seconds"
    return str(error).rstrip(".")


def _failure(url: str, cause: str) -> Unrecognised:
    return Unrecognised(
        f"{url} could not be fetched: {cause}. Check the address, or save the article and name the file."
    )
