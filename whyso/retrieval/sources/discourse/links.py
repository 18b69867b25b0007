"""How a Discourse topic is named: by its link, or by its key, `HOST/t/12`."""

import re

from whyso.retrieval.sources.links import Links, ThreadName

# A forum may be installed in a folder of its host. A slug is never a mere number.
_FORUM = r"https?://(?P<forum>[^/\s\"<>|]+(?:/[\w-]+)??)"
TOPIC = r"/t/(?:(?!\d+(?![\w%-]))[\w%-]{1,1000}/)?(?P<topic>\d+)(?![\w%-])"
_URL = re.compile(_FORUM + TOPIC)


def topic_key(forum: str, topic: object) -> str:
    """`forum` is empty for a saved topic that does not show where it is from."""
    return f"{forum}/t/{topic}".removeprefix("/")


class DiscourseLinks(Links):
    # Within a forum, a link may leave out the host, and a quote names its topic by number alone.
    mention = re.compile(rf'(?:{_FORUM}|href="(?:/[\w-]+)??){TOPIC}|data-topic="(?P<quoted>\d+)"')

    def thread_at(self, url: str) -> ThreadName | None:
        if not (found := _URL.match(url)):
            return None
        forum = found["forum"].lower()
        return ThreadName(forum, topic_key(forum, found["topic"]))

    def key_of(self, mention: re.Match[str], own_key: str) -> str | None:
        if mention["forum"]:
            return topic_key(mention["forum"].lower(), mention["topic"])
        forum, is_topic, _ = f"/{own_key}".rpartition("/t/")
        return topic_key(forum[1:], mention["topic"] or mention["quoted"]) if is_topic else None
