"""`facespace app`: a server on this computer alone, and the browser that shows it."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from facespace.app import jobs, opened
from facespace.app.guard import LOOPBACK, Guard
from facespace.app.screens import SCREENS
from facespace.app.shell import add_screens
from facespace.errors import check_range
from facespace.files.text import PathLike
from facespace.parallel import one_thread_each
from facespace.study.folder import Study

ANY_FREE_PORT = 0
HIGHEST_PORT = 65535
# A page that is out of touch for longer is loaded again, which would lose what was typed in it.
RECONNECT_S = 60
ICON = Path(__file__).with_name("icon.svg")


def open_app(
    study: PathLike | None = None,
    *,
    port: int | None = None,
    browser: bool = True,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve the app until the user quits it. A process can do this once.

    Parameters
    ----------
    study
        A study to open at once. Otherwise the app begins at its Start screen.
    port
        The port on 127.0.0.1. By default, or if this one is in use, a free one is taken.
    browser
        Whether to open the app's address in the default browser.
    announce
        Is given the text that tells the user the address.

    Examples
    --------
    >>> facespace.open_app("study")
    """
    first_page = "" if study is None else opened.open_study(Study.open(study).folder)
    listener = _listen(port, announce)
    port = listener.getsockname()[1]
    token, ticket = secrets.token_hex(16), secrets.token_hex(16)

    site = FastAPI(openapi_url=None)
    add_screens(SCREENS)
    app.get("/files/{key}/{name:path}")(opened.send_file)
    app.get("/photographs/{sha256}")(opened.send_photograph)
    ui.run_with(
        site,
        mount_path=f"/{token}",
        title="facespace",
        favicon=ICON,
        language="en-GB",
        tailwind=False,  # which would be compiled in the browser, on every page
        binding_refresh_interval=None,  # so that an idle app leaves the processor to a session
        reconnect_timeout=RECONNECT_S,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    guarded_site = Guard(site, port, token, ticket, first_page)
    config = uvicorn.Config(
        guarded_site,
        log_level="warning",
        ws="wsproto",
        ws_per_message_deflate=False,  # on one computer, packing a picture only delays it
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    app.state.server = server

    address = f"http://{LOOPBACK}:{port}/?token={token}"
    announce(f"facespace is at {address}\nTo stop it, choose Quit there, or press Ctrl+C here.")
    if browser:  # some browsers return only when they are closed
        for_the_browser = f"http://{LOOPBACK}:{port}/?ticket={ticket}"
        threading.Thread(target=webbrowser.open, args=[for_the_browser], daemon=True).start()
    try:
        # The numerical libraries' own threads would spin, and keep the processor from the browser.
        with suppress(KeyboardInterrupt), one_thread_each():
            server.run(sockets=[listener])
    finally:
        jobs.cancel_all()


def _listen(port: int | None, announce: Callable[[str], object]) -> socket.socket:
    if port is not None:
        check_range("port", port, ANY_FREE_PORT, HIGHEST_PORT)
        try:
            return socket.create_server((LOOPBACK, port))
        except OSError:
            announce(f"Port {port} is in use or not allowed, so the app takes another.")
    return socket.create_server((LOOPBACK, ANY_FREE_PORT))
