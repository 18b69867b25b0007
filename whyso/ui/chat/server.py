"""Serves the page: on loopback, or elsewhere behind a login; and with nothing remote."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from whyso.api import Whyso
from whyso.errors import WhysoError
from whyso.ui.chat.guards import guarded

_LOOPBACK = ["127.0.0.1", "localhost"]
_NO_PROXY = "no_proxy"  # where both are set, this spelling beats NO_PROXY


def launch(whyso: Whyso, host: str, port: int | None, *, browser: bool = False) -> Any:
    """Starts serving in the background, and gives the page."""
    login = os.environ.get("WHYSO_CHAT_USER", "whyso"), os.environ.get("WHYSO_CHAT_PASSWORD", "")
    if host not in _LOOPBACK and not login[1]:
        raise WhysoError(f"others could reach {host}, so it needs a login: set WHYSO_CHAT_PASSWORD")
    if host not in _LOOPBACK and not whyso.settings.chat_any_site:
        whyso.keep_to_known_sites()
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    with _without_proxy():
        return _start(whyso, host, port, login if login[1] else None, browser=browser)


def _start(
    whyso: Whyso, host: str, port: int | None, login: tuple[str, str] | None, *, browser: bool
) -> Any:
    import gradio as gr

    from whyso.ui.chat.page import build_page

    middleware = [Middleware(guarded)]
    if host in _LOOPBACK:
        # Or a site could point its own name at this machine, and read the page.
        middleware.append(Middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK))
    fonts: dict[str, Any] = {
        "font": ["system-ui", "sans-serif"],
        "font_mono": ["ui-monospace", "monospace"],
    }
    css = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    page = build_page(whyso, is_shared=login is not None)
    page.launch(
        server_name=host,
        server_port=port,
        auth=login,
        inbrowser=browser,
        share=False,
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        ssr_mode=False,
        pwa=False,
        footer_links=[],
        max_file_size="1gb",
        blocked_paths=[str(whyso.settings.home.resolve()), str(whyso.settings.cache.resolve())],
        theme=gr.themes.Base(primary_hue="indigo", neutral_hue="slate", **fonts),
        head=f"<style>{css}</style>",  # Given as `css`, its selectors would be rewritten.
        app_kwargs={"middleware": middleware},
        prevent_thread_lock=True,
        quiet=True,
    )
    return page


@contextmanager
def _without_proxy() -> Iterator[None]:
    """As it starts, Gradio asks its own server for a page. Through a proxy, that would fail."""
    before = os.environ.get(_NO_PROXY)
    os.environ[_NO_PROXY] = "*"
    try:
        yield
    finally:
        del os.environ[_NO_PROXY]
        os.environ.update({} if before is None else {_NO_PROXY: before})
