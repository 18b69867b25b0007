"""How a Jira issue is named: by its key, such as ZOOKEEPER-2693, or by the link to its page."""

import re

from whyso.retrieval.sources.links import Links, ThreadName

_URL = re.compile(r"https?://([^?#]+?)/(?:browse|projects/\w+/issues)/([A-Za-z]\w*-\d+)\b")


class JiraLinks(Links):
    mention = re.compile(r"\b[A-Z][A-Z0-9_]+-\d+\b")

    def thread_at(self, url: str) -> ThreadName | None:
        found = _URL.match(url)
        return ThreadName(found[1], found[2].upper()) if found else None

    def key_of(self, mention: re.Match[str], own_key: str) -> str | None:
        # Where threads go by a #number, words of this shape are things like UTF-8 or BIP-340.
        return None if "#" in own_key else mention[0]
