"""The page's layout. Its script, page.js, sends each click to actions.py and shows the reply."""

from importlib.resources import files
from typing import Any

import gradio as gr

from whyso.api import Whyso
from whyso.ui.chat import forms
from whyso.ui.chat.actions import perform
from whyso.ui.chat.suggesting import Suggester
from whyso.ui.chat.visits import Site, toast
from whyso.ui.render.html.tags import Html, tag

_TELL_WHEN_SHOWN = """
const tell = () => element.dispatchEvent(new Event('tabshown', { bubbles: true }));
new IntersectionObserver((changes) => changes.at(-1).isIntersecting && tell()).observe(element);
"""


def build_page(whyso: Whyso, *, is_shared: bool) -> Any:
    """It uses a server function, and not Gradio's events: those end when their connection drops."""
    settings = whyso.settings
    with gr.Blocks(title="whyso", analytics_enabled=False, delete_cache=(3600, 3600)) as page:
        site = Site(whyso, is_shared, page.upload_file_set, Suggester(whyso))

        def act(fields: dict[str, Any], request: gr.Request) -> dict[str, Any]:
            return perform(site, request.cookies, fields)

        _view(
            tag("div", id="connection", role="alert"),
            tag("h1", "whyso ", tag("span.muted", "why it is the way it is")),
            _place("pane", "dialog"),
            _place("correcting", "dialog"),
            toast(""),
            js_on_load=files(__package__).joinpath("page.js").read_text(encoding="utf-8"),
            server_functions=[act],
        )
        with gr.Tabs(overflow_behavior="wrap"):
            talk = tag("div.talk", _place("transcript"), forms.ask_form(settings))
            asking = tag("div.asking", _place("conversations", "details"), talk)
            _tab("Ask", asking, each="arrive")
            _tab("Tried before?", forms.precedents_form(), _place("precedents"))
            _tab("Decisions", forms.decisions_form(), _place("decisions"), first="search_decisions")
            _tab("History", forms.history_form(), _place("history"))
            explaining = forms.explain_form(settings, has_model=whyso.has_model)
            _tab("Explain", explaining, _place("explanation"))
            _tab("Corrections", _place("corrections"), each="list_corrections")
            _tab("Sources", _place("sources"), forms.add_form(), each="sources")
    return page


def _tab(name: str, *content: Html, first: str | None = None, each: str | None = None) -> None:
    """`first` is an action for when the tab is first shown, and `each` for every time."""
    with gr.Tab(name):
        _view(
            tag("div.tab", content, data_first=first, data_each=each), js_on_load=_TELL_WHEN_SHOWN
        )


def _view(*content: Html, js_on_load: str, **more: Any) -> None:
    value = tag("div", content)
    gr.HTML(value, elem_classes="whyso", apply_default_css=False, js_on_load=js_on_load, **more)


def _place(id: str, element: str = "div") -> Html:
    return tag(element, id=id)
