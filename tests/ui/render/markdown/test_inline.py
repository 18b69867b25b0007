import re

from hypothesis import given
from hypothesis import strategies as st
from rendered_markdown import outside_code, rendered

from whyso.ui.render.markdown.inline import link, literal

ACTIVE = ["@dev", "#12", "<img src=x>", "![a](http://x.example)", "*a*", "`", "``b`", "\\", "&lt;"]


@given(st.lists(st.sampled_from([*ACTIVE, "a", " ", "\n", "(", ")", ".", '"']), max_size=8))
def test_any_text_reads_the_same_and_does_nothing(parts):
    text = f"x {''.join(parts)} x"
    page = rendered(literal(text))
    assert page.get_text().split() == text.split()
    assert {tag.name for tag in page.find_all()} <= {"p", "code"}
    assert not re.search("[@#]", outside_code(page))


def test_a_link_cannot_be_broken_out_of():
    page = rendered(link("a] b", "https://x.example/a) ![b](c") + link("c", "javascript:alert(1)"))
    assert [tag.name for tag in page.p.find_all()] == ["a", "code"]
