"""Markdown as a reader would see it, for the tests of what whyso writes."""

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt


def rendered(markdown):
    return BeautifulSoup(MarkdownIt().render(markdown), "html.parser")


def outside_code(page):
    return " ".join(text for text in page.find_all(string=True) if text.parent.name != "code")
