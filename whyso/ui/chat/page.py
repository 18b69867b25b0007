"""The page's layout, and which control calls which action."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from whyso.api import Whyso
from whyso.ui.chat.actions import Actions, Visit
from whyso.ui.render.html.store import sources_html
from whyso.ui.render.html.tags import tag
from whyso.ui.render.html.threads import (
    decisions_html,
)

# Clicks inside rendered HTML come back as events: `click` for a thread, `submit` for a question.
_CLICKS = """
element.addEventListener('click', (event) => {
    const data = event.target.closest('button')?.dataset ?? {};
    if ('question' in data) trigger('submit', {question: data.question});
    else if ('thread' in data) trigger('click', {thread: data.thread, quote: data.quote ?? ''});
    else if ('close' in data) trigger('click', {thread: '', quote: ''});
});
"""
_SCROLL_TO = """() => setTimeout(
    () => [...document.querySelectorAll('{}')].pop()?.scrollIntoView({{block: '{}'}}), 200
)"""
_QUICK, _FULL = "Quick", "With analysis"
_PRIVATE: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}


def build_page(whyso: Whyso) -> Any:
    actions = Actions(whyso)
    visits: dict[str | None, Visit] = {}

    def visit(request: gr.Request) -> Visit:
        return visits.setdefault(request.session_hash, Visit())

    def ask(question: str, depth: str, web: bool, request: gr.Request) -> Iterator[Any]:
        for place, page in enumerate(actions.ask(visit(request), question, depth == _QUICK, web)):
            yield page, gr.skip() if place else ""

    def ask_suggested(
        depth: str, web: bool, event: gr.EventData, request: gr.Request
    ) -> Iterator[Any]:
        yield from ask(str(event.question), depth, web, request)

    def explain(
        problem: str, decision: str, strategy: Any, web: bool, request: gr.Request
    ) -> Iterator[str]:
        yield from actions.explain(visit(request), problem, decision, strategy, web)

    def open_thread(event: gr.EventData) -> str:
        return actions.open_thread(str(event.thread), str(event.quote)) if event.thread else ""

    def stop(request: gr.Request) -> None:
        visit(request).restart()

    def clear(request: gr.Request) -> str:
        return actions.clear(visit(request))

    def refresh(request: gr.Request) -> tuple[str, str]:
        return actions.transcript(visit(request)), sources_html(whyso.status())

    def leave(request: gr.Request) -> None:
        if left := visits.pop(request.session_hash, None):
            left.restart()
            whyso.forget(left.id)

    def browse(words: str) -> str:
        return decisions_html(whyso.decisions(words))

    with gr.Blocks(title="whyso", analytics_enabled=False, delete_cache=(3600, 3600)) as page:
        _view(tag("h1", "whyso ", tag("span.muted", "why it is the way it is")))
        with gr.Tab("Ask"):
            transcript = _view()
            with gr.Row(equal_height=True):
                question = _line("Question", "Why was X designed this way?")
                ask_button = gr.Button("Ask", variant="primary", scale=0, min_width=80)
                stop_button = gr.Button("Stop", scale=0, min_width=80)
            with gr.Row(elem_classes="choices"):
                start = _QUICK if whyso.settings.quick else _FULL
                depth = gr.Radio([_QUICK, _FULL], value=start, label="Depth", container=False)
                web = _web_choice(whyso)
                new_button = gr.Button("New conversation", size="sm", scale=0, min_width=150)
        with gr.Tab("Decisions") as decisions_tab:
            words = _line("Words", "Search the decisions mined so far")
            decisions = _view()
        with gr.Tab("History"):
            topic = _line("Topic", "A topic, such as a setting or a feature; then press Enter")
            timeline = _view()
        with gr.Tab("Explain"):
            problem = gr.Textbox(label="Problem", lines=3)
            decision = gr.Textbox(label="Decision", lines=2)
            with gr.Row(elem_classes="choices"):
                strategies = [
                    ("Agents", "agents"),
                    ("Chain of thought", "cot"),
                    ("Zero-shot", "zero-shot"),
                ]
                strategy = gr.Radio(strategies, value="agents", label="Strategy", container=False)
                explain_web = _web_choice(whyso)
            with gr.Row():
                explain_button = gr.Button("Explain this decision", variant="primary")
                stop_explaining = gr.Button("Stop", scale=0, min_width=80)
            explanation = _view()
        with gr.Tab("Sources"):
            listed = _view()
            url = _line("URL", "https://github.com/owner/repo, or a Jira project or search")
            uploads = gr.File(label="Or upload exports", file_count="multiple", height=140)
            add_button = gr.Button("Add", variant="primary")
            added = _view()
        drawer = _view()

        asked: Any = [question.submit, ask_button.click]
        gr.on(
            asked,
            ask,
            [question, depth, web],
            [transcript, question],
            trigger_mode="multiple",
            **_PRIVATE,
        )
        gr.on(asked, None, js=_SCROLL_TO.format(".question", "start"))
        transcript.submit(ask_suggested, [depth, web], [transcript, question], **_PRIVATE)
        gr.on([stop_button.click, stop_explaining.click], stop, **_PRIVATE)
        new_button.click(clear, None, transcript, **_PRIVATE)
        gr.on([decisions_tab.select, words.submit], browse, words, decisions, **_PRIVATE)
        topic.submit(actions.history, topic, timeline, **_PRIVATE)
        explain_button.click(
            explain, [problem, decision, strategy, explain_web], explanation, **_PRIVATE
        )
        adding = gr.on(
            [add_button.click, url.submit], actions.add, [url, uploads], added, **_PRIVATE
        )
        adding.then(lambda: None, None, uploads, **_PRIVATE)  # The files have been moved away.
        for listen in (page.load, adding.then):
            listen(refresh, None, [transcript, listed], **_PRIVATE)
        views = [transcript, decisions, timeline, drawer]
        opening = gr.on([view.click for view in views], open_thread, None, drawer, **_PRIVATE)
        opening.then(None, js=_SCROLL_TO.format(".here", "center"))
        page.unload(leave)
    # No limit, so that nobody's recorded answer queues behind another's agents.
    page.queue(default_concurrency_limit=None, api_open=False)
    return page


def _view(value: str = "") -> Any:
    return gr.HTML(value, elem_classes="whyso", js_on_load=_CLICKS, apply_default_css=False)


def _line(label: str, placeholder: str) -> gr.Textbox:
    return gr.Textbox(label=label, placeholder=placeholder, container=False, max_lines=1)


def _web_choice(whyso: Whyso) -> gr.Checkbox:
    return gr.Checkbox(
        whyso.settings.web, label="Search the web too", container=False, scale=0, min_width=200
    )
