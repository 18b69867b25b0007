"""What GitHub gives a whole repository's worth of only in GraphQL: reviews and Discussions."""

from collections.abc import Iterator
from typing import Any

from whyso.errors import SourceError
from whyso.retrieval.sources.backlog import Gone
from whyso.retrieval.sources.paging import Paging
from whyso.retrieval.sources.service import Service, TooHeavy

Json = dict[str, Any]

_MORE = "pageInfo { hasNextPage endCursor }"
_POST = "url body createdAt authorAssociation author { login __typename }"
_REPLY = f"{_POST} minimizedReason"
_COMMENT = f"id {_REPLY} replies(first: 20) {{ {_MORE} nodes {{ {_REPLY} }} }}"
_REVIEW = f"{_REPLY} submittedAt state"
_BARE = "number updatedAt"
_DISCUSSION = f"{_BARE} id title closed closedAt {_POST}"
_NODES = {
    "pullRequests": f"{_BARE} url reviews(first: 100) {{ {_MORE} nodes {{ {_REVIEW} }} }}",
    "discussions": f"{_DISCUSSION} comments(first: 50) {{ {_MORE} nodes {{ {_COMMENT} }} }}",
}
_PAGE = 50


class _PartlyAnswered(SourceError):
    """GitHub gave some of what was asked for, and an error in place of the rest."""


class Graph:
    def __init__(self, service: Service, url: str, repo: str) -> None:
        self._service, self._url = service, url
        self._repo = dict(zip(("owner", "name"), repo.split("/"), strict=True))

    def changed(self, kind: str, cursor: Json) -> Iterator[tuple[list[Json], Json]]:
        """Pages of what changed, the newest first, each with the cursor that follows it.

        Where GitHub cannot give a page's content, its nodes have only a number and a time, and
        the caller fetches each by itself. So one thread that fails does not hide the others.
        """
        since, newest, after = cursor.get("since", ""), cursor.get("newest"), cursor.get("after")
        size, paging = _PAGE, Paging(self._service.api.host)
        while True:
            try:
                page, size = self._page(kind, _NODES[kind], size, after)
            except _PartlyAnswered:
                page, size = self._page(kind, _BARE, size, after)
            except TooHeavy:
                page, size = self._page(kind, _BARE, 1, after)[0], _PAGE
            nodes = [node for node in page["nodes"] if node and node["updatedAt"] >= since]
            newest = newest or (nodes[0]["updatedAt"] if nodes else since)
            older = any(node and node["updatedAt"] < since for node in page["nodes"])
            if older or not page["pageInfo"]["hasNextPage"]:
                yield nodes, {"since": newest}
                return
            after = page["pageInfo"]["endCursor"]
            paging.turn((node["number"] for node in nodes), after)
            yield nodes, {"since": since, "newest": newest, "after": after}

    def discussion(self, number: int) -> Json:
        query = (
            "query($owner: String!, $name: String!, $number: Int!, $first: Int!) {"
            " repository(owner: $owner, name: $name) { discussion(number: $number) {"
            f" {_DISCUSSION} comments(first: $first) {{ {_MORE} nodes {{ {_COMMENT} }} }} }} }} }}"
        )
        data, _ = self._shrinking(query, _PAGE, **self._repo, number=number)
        return self.whole(data["repository"]["discussion"])

    def whole(self, discussion: Json) -> Json:
        """The discussion with all its comments, and all their replies."""
        self._complete(discussion, "Discussion", "comments", _COMMENT)
        for comment in filter(None, discussion["comments"]["nodes"]):
            self._complete(comment, "DiscussionComment", "replies", _REPLY)
        return discussion

    def _page(self, kind: str, fields: str, size: int, after: str | None) -> tuple[Json, int]:
        query = (
            "query($owner: String!, $name: String!, $first: Int!, $after: String) {"
            f" repository(owner: $owner, name: $name) {{ {kind}(first: $first, after: $after,"
            " orderBy: {field: UPDATED_AT, direction: DESC})"
            f" {{ {_MORE} nodes {{ {fields} }} }} }} }}"
        )
        data, size = self._shrinking(query, size, **self._repo, after=after)
        return data["repository"][kind], size

    def _complete(self, node: Json, kind: str, connection: str, fields: str) -> None:
        query = (
            "query($id: ID!, $first: Int!, $after: String) { node(id: $id) {"
            f" ... on {kind} {{ {connection}(first: $first, after: $after)"
            f" {{ {_MORE} nodes {{ {fields} }} }} }} }} }}"
        )
        page, size, paging = node[connection], 2 * _PAGE, Paging(self._service.api.host)
        while page["pageInfo"]["hasNextPage"]:
            after = page["pageInfo"]["endCursor"]
            paging.turn((post.get("url") for post in filter(None, page["nodes"])), after)
            data, size = self._shrinking(query, size, id=node["id"], after=after)
            page = data["node"][connection]
            node[connection]["nodes"] += page["nodes"]
        node[connection]["pageInfo"] = page["pageInfo"]

    def _shrinking(self, query: str, size: int, **variables: object) -> tuple[Any, int]:
        """Halves the query's `$first` until GitHub can answer. Gives the data, and that size."""
        while size > 1:
            try:
                return self._ask(query, first=size, **variables), size
            except TooHeavy:
                size //= 2
        return self._ask(query, first=1, **variables), 1

    def _ask(self, query: str, **variables: object) -> Any:
        body = {"query": query, "variables": variables}
        reply = self._service.json(self._service.send("POST", self._url, retries=1, json=body))
        if not (errors := reply.get("errors")):
            return reply["data"]
        said = f"{self._service.api.host} said: {errors[0].get('message')}"
        kinds = {error.get("type") for error in errors}
        if kinds & {"RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED"}:
            raise TooHeavy(said)
        if kinds == {"NOT_FOUND"} and errors[0].get("path") == ["repository", "discussion"]:
            raise Gone(said)
        raise _PartlyAnswered(said) if reply.get("data") else SourceError(said)
