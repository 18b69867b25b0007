"""Stand-ins for GitHub and Jira, with the habits that trip clients up."""

import re
from datetime import datetime
from urllib.parse import urlencode

TOKEN = "secret-token-1234"


class Tracker:
    def __init__(self):
        self.requests = []
        self.mishaps = {}  # by the number of a request, the reply that it gets instead

    def __call__(self, request):
        self.requests.append(request)
        return self.mishaps.get(len(self.requests)) or self.respond(request)


class GitHub(Tracker):
    """Serves threads in github-metadata-backup's form, as the repository `o/r`."""

    def __init__(self, backups, repo="o/r"):
        super().__init__()
        self.backups, self.repo, self.discussions = backups, repo, []

    def respond(self, request):
        self.site = f"http://{request.headers['host']}"
        authorization = request.headers.get("authorization")
        if authorization not in (None, f"Bearer {TOKEN}"):
            return 401, {}, {"message": "Bad credentials"}
        if request.path == "/api/graphql":
            return self.graphql(**request.body) if authorization else (401, {}, {})
        path = request.path.removeprefix(f"/api/v3/repos/{self.repo}").strip("/")
        if not path:
            return {"html_url": f"{self.site}/{self.repo}", "has_discussions": True}
        number = re.search(r"/(\d+)", path)
        backups = [b for b in self.backups if not number or head(b)["number"] == int(number[1])]
        kind = re.sub(r"/\d+", "", path)
        if request.path.startswith("/api/v3/repos/" + self.repo) and backups:
            items = [item for backup in backups for item in self.listed(backup, kind)]
            return items[0] if number and kind == "issues" else self.page(request, items)
        return 404, {}, {"message": "Not Found"}

    def listed(self, backup, kind):
        item = head(backup)
        parent = f"{self.site}/api/v3/repos/{self.repo}/issues/{item['number']}"
        if kind == "issues":
            pull = (
                {"pull_request": {"merged_at": item.get("merged_at")}} if "pull" in backup else {}
            )
            url = item["html_url"].replace("https://github.com", self.site)
            return [item | pull | {"merged_at": None, "html_url": url}]
        if kind == "pulls/comments":
            return [
                comment | {"pull_request_url": parent} for comment in backup.get("comments", ())
            ]
        event = "commented" if kind == "issues/comments" else "reviewed"
        return [e | {"issue_url": parent} for e in backup["events"] if e.get("event") == event]

    def page(self, request, items):
        query = request.query
        if query.get("sort") == "updated":
            items = sorted(items, key=lambda item: item["updated_at"])
        items = [item for item in items if item.get("updated_at", "~") >= query.get("since", "")]
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        if page > 5:
            return 422, {}, {"message": "Pagination is limited for this resource"}
        following = f"{self.site}{request.path}?{urlencode(query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > size * page else {}
        return 200, link, items[size * (page - 1) : size * page]

    def graphql(self, query, variables):
        def connection(nodes, size, after=None):
            end = int(after or 0) + size
            more = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
            return {"pageInfo": more, "nodes": nodes[int(after or 0) : end]}

        def discussion(node):
            comments = [c | {"replies": connection(c["replies"], 20)} for c in node["comments"]]
            url = f"{self.site}/{self.repo}/discussions/{node['number']}"
            return node | {"url": url, "comments": connection(comments, 50)}

        if "node(id" in query:
            replies = next(
                c["replies"]
                for d in self.discussions
                for c in d["comments"]
                if c["id"] == variables["id"]
            )
            return {"data": {"node": {"replies": connection(replies, 100, variables["after"])}}}
        kind = "pullRequests" if "pullRequests" in query else "discussions"
        nodes = list(map(discussion, self.discussions))
        if kind == "pullRequests":
            nodes = [
                {
                    "number": backup["pull"]["number"],
                    "url": backup["pull"]["html_url"],
                    "updatedAt": backup["pull"]["updated_at"],
                    "reviews": connection(
                        list(map(review_node, self.listed(backup, "reviews"))), 100
                    ),
                }
                for backup in self.backups
                if "pull" in backup
            ]
        nodes.sort(key=lambda node: node["updatedAt"], reverse=True)
        return {
            "data": {
                "repository": {kind: connection(nodes, variables["first"], variables["after"])}
            }
        }


def head(backup):
    return backup.get("pull") or backup["issue"]


def review_node(review):
    user = review.get("user")
    return {
        "url": review["html_url"],
        "body": review.get("body") or "",
        "submittedAt": review.get("submitted_at"),
        "state": review["state"],
        "author": user and {"login": user["login"], "__typename": user["type"]},
    }


class Jira(Tracker):
    def __init__(self, issues, cloud):
        super().__init__()
        self.issues, self.cloud = issues, cloud

    def respond(self, request):
        path, query = request.path.removeprefix("/jira/rest/api/"), request.query
        if TOKEN not in request.headers.get("authorization", TOKEN):
            return 200, {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}, {"issues": [], "total": 0}
        if path in ("2/serverInfo", "2/myself"):
            return {"deploymentType": "Cloud" if self.cloud else "Server"}
        if one := re.fullmatch(r"\d/issue/([\w-]+)(/comment)?", path):
            issue = next(issue for issue in self.issues if issue["key"] == one[1])
            comments = issue["fields"]["comment"]["comments"]
            if one[2]:
                return {"total": len(comments), "comments": comments[int(query["startAt"]) :][:50]}
            return embedded(issue)
        if path != ("3/search/jql" if self.cloud else "2/search"):
            return 410, {}, {"errorMessages": ["Gone"]}
        since = re.search(r"updated >= (\d+)", query["jql"])
        found = sorted(
            (i for i in self.issues if updated(i) >= int(since[1] if since else 0)), key=updated
        )
        start = int(query.get("nextPageToken" if self.cloud else "startAt", 0))
        page = list(map(embedded, found[start : start + 40]))
        if self.cloud:
            return {
                "issues": page,
                "nextPageToken": str(start + 40) if found[start + 40 :] else None,
            }
        return {"issues": page, "total": len(found)}


def updated(issue):
    return int(datetime.fromisoformat(issue["fields"]["updated"]).timestamp() * 1000)


def embedded(issue):
    comments = issue["fields"]["comment"]["comments"]
    return issue | {
        "fields": issue["fields"] | {"comment": {"comments": comments[:20], "total": len(comments)}}
    }
