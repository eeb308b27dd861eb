"""Who may use the app. Other sites that the reviewer has open must not, whatever their names resolve to."""

import re
import secrets
import socket
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from rumorscope.errors import RumorscopeError

SHORTEST_TOKEN = 12
MOST_BYTES = 50_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::(\d+))?", re.ASCII)


@dataclass(frozen=True)
class Access:
    token: str | None = None
    names: frozenset[str] = frozenset({"localhost"})
    is_local: bool = True

    @classmethod
    def of(cls, host: str, token: str | None = None, names: Sequence[str] = ()) -> "Access":
        """Another name for a loopback address means a proxy or a tunnel, and so other visitors."""
        if token is not None and not re.fullmatch(rf"[\w.~-]{{{SHORTEST_TOKEN},}}", token, re.ASCII):
            raise RumorscopeError(f"The token must be {SHORTEST_TOKEN} or more letters, digits or - _ . ~ signs.")
        address = _address(host)
        if (host == "localhost" or (address and address.is_loopback)) and not names:
            return cls(token)
        known = frozenset(name.lower() for name in ("localhost", host, socket.gethostname(), *names))
        return cls(token or secrets.token_urlsafe(24), known, is_local=False)

    async def guard(self, request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = self._intercepted(request) or await answer(request)
        response.headers.update(HEADERS)
        return response

    def _intercepted(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if not ((parts := _HOST.fullmatch(host)) and self._knows(parts[1] or parts[2])):
            return _refusal(403, "The app does not answer to this host name. Use its address, or --allow-host.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return _refusal(403, "Requests from other sites are refused.")
        # Browsers share cookies between the ports of one host.
        cookie = f"rumorscope-{parts[3]}"
        if self.token and request.method == "GET" and self._is_token(request.query_params.get("token")):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self.token and not (self._is_token(bearer) or self._is_token(request.cookies.get(cookie))):
            return _refusal(401, "Open the address that `serve` printed, or send its token as a Bearer.")
        if "transfer-encoding" in request.headers:
            return _refusal(411, "Send the request with a Content-Length.")
        if int(request.headers.get("content-length", 0)) > MOST_BYTES:
            return _refusal(413, f"A request may hold {MOST_BYTES // 10**6} MB. Use `analyze --labels` for more.")
        return None

    def _knows(self, name: str) -> bool:
        """A bare address cannot be another site's name."""
        address = _address(name)
        return name in self.names if address is None else address.is_loopback or not self.is_local

    def _is_token(self, given: str | None) -> bool:
        return bool(self.token and given and secrets.compare_digest(given.encode(), self.token.encode()))


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status)
