import pytest

from whyso.text.convert import convert
from whyso.text.sections import sections_in

WHY = "Proxies drop the sockets that stay idle for a minute or more, so we poll."
WRAPPED = WHY.replace("minute ", "minute\n")
MARKDOWN = f"---\ntitle: Jobs\n---\n```\n# no heading\n```\n## The `poll` loop\n\n{WRAPPED}\n"
PEP = f"""\
PEP: 1
Title: Jobs

.. code-block:: python

   we do not read this as prose at all

The ``poll`` loop
=================

{WRAPPED.replace("sockets", ":term:`sockets <socket>`")}

..
   Nor do we read this as prose.
"""
RFC = "Jobs\n====\n\n2.1.  The poll loop\n\n   " + WRAPPED.replace("\n", "\n   ")


@pytest.mark.parametrize(
    ("text", "markup", "line"), [(MARKDOWN, "markdown", 7), (PEP, "rst", 8), (RFC, "rst", 4)]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \n"])
def test_a_document_is_cut_at_its_headings(text, markup, line, line_end):
    found = []
    for section in sections_in("name", text.replace("\n", line_end), markup):
        prose, sentences, _ = convert(section.body, markup)
        found += [(section.line, section.title, prose[start:end]) for start, end in sentences]
    assert found == [(line, "Jobs: The poll loop", WHY)]


def test_a_long_section_is_cited_near_its_sentences():
    text = "# Jobs\n" + "".join(f"\n{number} {WHY}\n" for number in range(100))
    parts = [part for part in sections_in("name", text, "markdown") if part.body]
    assert len(parts) == 3 and "\n\n".join(part.body for part in parts) == text[8:-1]
    assert text.split("\n")[parts[1].line - 1] == parts[1].body.split("\n")[0]
