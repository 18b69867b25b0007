import re

import pytest
from rendered_markdown import rendered

from whyso import Whyso
from whyso.records import Decision, Solution
from whyso.ui.render.markdown.adr import decision_record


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


@pytest.mark.parametrize(
    ("outcome", "status", "verdict"),
    [
        ("adopted", "accepted", "Chosen option"),
        ("rejected", "rejected", "Rejected option"),
        ("open", "proposed", "Proposed option"),
    ],
)
def test_a_records_status_follows_the_outcome(demo, outcome, status, verdict):
    thread = demo.show("PARCEL-3")
    option = Solution(id="s", quotes=thread.sentences()[:1], outcome=outcome)
    record = decision_record(Decision(thread=thread, solution=option, rivals=(), separate=()))
    assert f'status: "{status}"' in record
    assert re.findall(r"(\w+ option): ", record) == [verdict]
