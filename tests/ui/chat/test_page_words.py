"""What the page says in its own words."""

from whyso.records import Notice
from whyso.settings import Settings
from whyso.ui.chat.forms import explain_form
from whyso.ui.render.html.progress import warnings_html


def test_a_command_and_a_flag_are_set_as_code_and_stay_text():
    shown = warnings_html([Notice(code="failed", text="a--b: run `whyso add <b>` with --model.")])
    assert "a--b: run <code>whyso add &lt;b&gt;</code> with <code>--model</code>." in shown


def test_only_a_server_with_a_chat_model_offers_the_strategies_that_need_one():
    assert "Zero-shot" in explain_form(Settings(), has_model=True)
    without = explain_form(Settings(), has_model=False)
    assert "Zero-shot" not in without and "no chat model" in without
