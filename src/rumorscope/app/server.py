"""The app put together, and run."""

import socket
import sys
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from rumorscope.app import browsing, labelling, pages
from rumorscope.app.access import Access
from rumorscope.app.live import Live
from rumorscope.app.recounter import Recounter
from rumorscope.app.view import NotFound
from rumorscope.errors import RumorscopeError, log
from rumorscope.workspace.database import StorageError, Workspace
from rumorscope.workspace.results import VERSION

STATUSES: dict[type, int] = {NotFound: 404, StorageError: 507}
# While a new result is being arranged, a request waits this long for the interpreter after each call into Polars.
SWITCH_SECONDS = 0.0005


def application(live: Live, access: Access) -> FastAPI:
    async def note_edition(request: Request) -> None:
        """Before anything is read, so that a page never claims a later edition than it shows."""
        request.state.edition = live.edition

    app = FastAPI(title="rumorscope", version=VERSION, docs_url=None, redoc_url=None)
    app.state.live = live
    app.include_router(browsing.router)
    app.include_router(labelling.router)
    app.include_router(pages.router, dependencies=[Depends(note_edition)])
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.middleware("http")(access.guard)
    for kind in (RumorscopeError, RequestValidationError):
        app.add_exception_handler(kind, _explained)
    return app


def run(workspace: Workspace, access: Access, host: str, port: int, *, browser: bool) -> None:
    with _listening(host, port) as listener, closing(Recounter(workspace)) as recounter:
        live, stop = Live(workspace, recounter), threading.Event()
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        address = f"http://{name}:{listener.getsockname()[1]}/" + (f"?token={access.token}" if access.token else "")
        log.warning("The review app is at %s (Ctrl+C stops it)", address)
        if not access.is_local:
            log.warning("Whoever has that address can read and change the workspace. The traffic is not encrypted.")
        threading.Thread(target=live.watch, args=[stop], daemon=True).start()
        if browser and access.is_local:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        sys.setswitchinterval(SWITCH_SECONDS)
        config = uvicorn.Config(application(live, access), log_level="warning", proxy_headers=False, ws="none")
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            stop.set()


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise RumorscopeError(f"The app cannot listen on {host}, port {port} ({error}). Try another --port.") from None
    # Connections inherit this. Without it, a small answer waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _explained(request: Request, error: Exception) -> Response:
    message, status = str(error), STATUSES.get(type(error), 400)
    if isinstance(error, RequestValidationError):
        message, status = " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors()), 422
    if request.method == "GET" and not request.url.path.startswith("/api/"):
        return HTMLResponse(pages.render("problem.html", request, message=message), status)
    return JSONResponse({"error": message}, status)
