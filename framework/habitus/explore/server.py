"""Serve the page to this computer alone, with nothing fetched from elsewhere."""

import contextlib
import os
import socket
import sys
import threading
import warnings
import webbrowser
from collections.abc import Callable

from habitus.explore.setup import Setup
from habitus.support.errors import InputError, needs_extra

HOST = "127.0.0.1"
served: list[Setup] = []  # Solara finds the page by name, so the page looks here for its setup


def configure() -> None:
    """Import the extra. Solara reads its settings from the environment as it is imported."""
    os.environ.update(
        SOLARA_MODE="production",
        SOLARA_TELEMETRY_MIXPANEL_ENABLE="false",
        SOLARA_THEME_SHOW_BANNER="false",
        SOLARA_THEME_LOADER="plain",
        SOLARA_ASSETS_PROXY="true",
        SOLARA_ASSETS_CDN="",
        SOLARA_KERNEL_CULL_TIMEOUT="10m",
    )
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # about pages in iframes
    for module in ("solara", "solara_assets", "altair", "uvicorn"):
        needs_extra(module, "explore")


def listen(port: int) -> socket.socket:
    """Take a port."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = f"cannot listen on {port} ({os.strerror(error.errno or 0)}); 0 takes any free port"
        raise InputError(cause, origin="--port") from None


def serve(
    setup: Setup, listener: socket.socket, opens_browser: bool, say: Callable[[str], None]
) -> None:
    """Answer until interrupted."""
    served[:] = [setup]
    os.environ["SOLARA_APP"] = "habitus.explore.page:Page"
    import uvicorn
    from solara.server.starlette import app

    address = f"http://{HOST}:{listener.getsockname()[1]}/"
    say(f"Exploring {setup.scenario.name} at {address} (Ctrl-C stops it)")
    sys.stdout.flush()
    if opens_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
