"""How a Jira issue is named: by its key, such as ZOOKEEPER-2693, or by the link to its page."""

import re

from whyso.retrieval.sources.github.links import project_of
from whyso.retrieval.sources.links import Links, ThreadName

_URL = re.compile(r"https?://([^?#]+?)/(?:browse|projects/\w+/issues)/([A-Za-z]\w*-\d+)\b")


class JiraLinks(Links):
    # In lower case, a name with a version, such as `kafka-3.4`, is not a key.
    mention = re.compile(r"\b[A-Z][A-Z0-9_]+-\d+\b|(?<![\w-])[A-Za-z]\w+-\d+\b(?![.-]\d)")

    def thread_at(self, url: str) -> ThreadName | None:
        found = _URL.match(url)
        return ThreadName(found[1], found[2].upper()) if found else None

    def key_of(self, mention: re.Match[str], own_key: str) -> str | None:
        key = mention[0].upper()
        # Most words of this shape in lower case are no keys, unless they name the same project.
        is_key = key == mention[0] or key.partition("-")[0] == own_key.partition("-")[0]
        # Where threads go by a #number, words of this shape are things like UTF-8 or BIP-340.
        return key if is_key and project_of(own_key) is None else None
