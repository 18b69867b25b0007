"""How a Slack discussion is named: by the link to one of its messages."""

import re

from whyso.retrieval.sources.links import Links, ThreadName

# A channel's id is unique in all of Slack, and an export does not name its workspace.
SLACK = "slack.com"
_PERMALINK = re.compile(
    r"https?://(?:[\w-]{1,63}\.){0,2}slack\.com/archives/(?P<channel>[\w-]+)/p(?P<moment>\d{16})"
    r"(?:\?[^\s|>]{0,200}?\bthread_ts=(?P<parent>\d{10}\.\d{6}))?"
)


def message_key(channel: str, ts: str) -> str:
    """The end of a message's link. `channel` is an id or a name."""
    return f"{channel}/p{ts.replace('.', '')}"


class SlackLinks(Links):
    mention = _PERMALINK

    def thread_at(self, url: str) -> ThreadName | None:
        found = _PERMALINK.match(url)
        return ThreadName(SLACK, self.key_of(found, "")) if found else None

    def key_of(self, mention: re.Match[str], own_key: str) -> str:
        return message_key(mention["channel"], mention["parent"] or mention["moment"])
