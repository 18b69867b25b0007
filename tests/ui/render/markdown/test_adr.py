import re

from rendered_markdown import rendered

from whyso import Whyso


def test_a_record_has_madrs_sections_and_only_real_quotes(cli, demo_home):
    ran = cli("adr", "PARCEL-3")
    headings = [tag.text for tag in rendered(ran.out.split("---\n", 2)[2]).find_all("h2")]
    assert headings == [
        "Context and Problem Statement",
        "Considered Options",
        "Decision Outcome",
        "Pros and Cons of the Options",
        "More Information",
    ]
    said = {quote.text for quote in Whyso().show("PARCEL-3").sentences()}
    for line in rendered(ran.out).find_all("li"):
        assert line.a["href"].startswith("https://tracker.example/browse/PARCEL-3")
        assert any(text in line.text for text in said)
    assert re.search('Chosen option: "[^"]*Postgres', ran.out)
    assert "it has s" in cli("adr", "PARCEL-1", "--solution", "nope").err


def test_a_record_is_about_the_option_that_went_in_and_not_the_first_proposal(demo):
    found = demo.adr("PARCEL-1")
    assert "long polling" in " ".join(quote.text for quote in found.solution.quotes).lower()
    assert found.solution.outcome == "adopted" and "WebSocket" in found.rivals[0].quotes[0].text
