"""What GitHub gives a whole repository's worth of only in GraphQL: reviews and Discussions."""

from collections.abc import Iterator
from typing import Any

from whyso.errors import SourceError
from whyso.retrieval.sources.service import Refused, Service

Json = dict[str, Any]

_MORE = "pageInfo { hasNextPage endCursor }"
_POST = "url body createdAt author { login __typename }"
_REPLY = f"{_POST} minimizedReason"
_COMMENT = f"id {_REPLY} replies(first: 20) {{ {_MORE} nodes {{ {_REPLY} }} }}"
_REVIEW = f"{_POST} submittedAt state"
_NODES = {
    "pullRequests": f"number url updatedAt reviews(first: 100) {{ {_MORE} nodes {{ {_REVIEW} }} }}",
    "discussions": (
        f"id number title closed closedAt updatedAt {_POST}"
        f" comments(first: 50) {{ {_MORE} nodes {{ {_COMMENT} }} }}"
    ),
}
_PAGE = 50
_TOO_HEAVY = (502, 504)


class Graph:
    def __init__(self, service: Service, url: str, repo: str) -> None:
        self._service, self._url = service, url
        self._repo = dict(zip(("owner", "name"), repo.split("/"), strict=True))

    def changed(self, kind: str, cursor: Json) -> Iterator[tuple[list[Json], Json]]:
        """Pages of what changed, the newest first, each with the cursor that follows it."""
        query = (
            "query($owner: String!, $name: String!, $first: Int!, $after: String) {"
            f" repository(owner: $owner, name: $name) {{ {kind}(first: $first, after: $after,"
            " orderBy: {field: UPDATED_AT, direction: DESC})"
            f" {{ {_MORE} nodes {{ {_NODES[kind]} }} }} }} }}"
        )
        since, newest, after = cursor.get("since", ""), cursor.get("newest"), cursor.get("after")
        size = _PAGE
        while True:
            try:
                page = self._ask(query, **self._repo, first=size, after=after)["repository"][kind]
            except Refused as error:
                if error.status not in _TOO_HEAVY or size == 1:
                    raise
                size //= 2
                continue
            nodes = [node for node in page["nodes"] if node and node["updatedAt"] >= since]
            newest = newest or (nodes[0]["updatedAt"] if nodes else since)
            older = any(node and node["updatedAt"] < since for node in page["nodes"])
            if older or not page["pageInfo"]["hasNextPage"]:
                yield nodes, {"since": newest}
                return
            after = page["pageInfo"]["endCursor"]
            yield nodes, {"since": since, "newest": newest, "after": after}

    def discussion(self, number: int) -> Json:
        query = (
            "query($owner: String!, $name: String!, $number: Int!) {"
            " repository(owner: $owner, name: $name)"
            f" {{ discussion(number: $number) {{ {_NODES['discussions']} }} }} }}"
        )
        return self.whole(self._ask(query, **self._repo, number=number)["repository"]["discussion"])

    def whole(self, discussion: Json) -> Json:
        """The discussion with all its comments, and all their replies."""
        self._complete(discussion, "Discussion", "comments", _COMMENT)
        for comment in filter(None, discussion["comments"]["nodes"]):
            self._complete(comment, "DiscussionComment", "replies", _REPLY)
        return discussion

    def _complete(self, node: Json, kind: str, connection: str, fields: str) -> None:
        query = (
            f"query($id: ID!, $after: String) {{ node(id: $id) {{ ... on {kind} {{"
            f" {connection}(first: 100, after: $after) {{ {_MORE} nodes {{ {fields} }} }} }} }} }}"
        )
        page = node[connection]
        while page["pageInfo"]["hasNextPage"]:
            page = self._ask(query, id=node["id"], after=page["pageInfo"]["endCursor"])
            page = page["node"][connection]
            node[connection]["nodes"] += page["nodes"]

    def _ask(self, query: str, **variables: object) -> Any:
        body = {"query": query, "variables": variables}
        reply = self._service.json(self._service.send("POST", self._url, retries=1, json=body))
        if reply.get("errors"):
            raise SourceError(f"{self._service.api.host} said: {reply['errors'][0].get('message')}")
        return reply["data"]
