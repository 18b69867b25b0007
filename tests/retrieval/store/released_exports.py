"""The exports from which the first release of whyso wrote `released.sqlite.gz`.

It added them in this order, the last with `--restricted`, and then ran `whyso mine`. The sources'
locations were then cut down to the files' names.
"""

from helpers import jira_issue, saved

LABELLED = "I suggest we keep the old format.\n\n[Decision]: postponed (kiosks still depend on it)"
BY_A_PERSON = {"author": {"name": "dev.bot"}, "body": "I think AVIF is too slow for our phones."}
INTERNAL = {"body": "The customer is Globex, who pay for it.", "visibility": {"type": "role"}}
RECORD = "# Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use one, because jobs wait.\n"


def write_exports(folder):
    capped = ["Let us cap it, because memory is scarce.", "I grow leeks, and they need no cache."]
    shipped = jira_issue("EX-2", [BY_A_PERSON], resolution={"name": "Shipped"})
    plain = {"key": "OPS-1", "title": "Old format", "posts": [{"text": LABELLED}]}
    return [
        saved(folder / "tracker.json", [jira_issue("EX-1", capped), shipped, jira_issue("EX-3")]),
        saved(folder / "plain.json", plain),
        saved(folder / "titles.csv", "Issue key,Summary\nEX-9,Nothing but a title\n"),
        saved(folder / "0001-queue.md", RECORD),
        saved(folder / "internal.json", jira_issue("EX-3", [INTERNAL])),
    ]
