"""Small exports made in memory, and what the file readers make of them."""

import csv
import io
import json

from whyso.retrieval.sources.forms import File, Forms
from whyso.retrieval.sources.omissions import Omissions


def read(content, omissions=None, name="file"):
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    forms = Forms(omissions or Omissions())
    return [*forms.read(File(name, content)), *forms.finish()]


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def rss(*items):
    """Jira's XML export. Each item is given as the elements that follow its key and summary."""
    listed = "\n".join(
        f'<item><link>https://jira.example/browse/EX-{n}</link><key id="90{n}">EX-{n}</key>'
        f"<summary>Title</summary>{elements}</item>"
        for n, elements in enumerate(items, 1)
    )
    return f'<rss version="0.92"><channel>\n{listed}\n</channel></rss>'
