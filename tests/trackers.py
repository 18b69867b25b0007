"""Stand-ins for GitHub and Jira, with the habits that trip clients up."""

import re
from datetime import datetime
from urllib.parse import urlencode

TOKEN = "secret-token-1234"
NOT_FOUND = 404, {}, {"message": "Not Found"}


def has_words(text, words):
    """As a tracker's own search has it: every word is needed."""
    text = text.lower()
    return all(word in text for word in words.lower().split())


class Tracker:
    def __init__(self):
        self.requests = []
        # By the number or the path of a request, the reply that it gets instead.
        self.mishaps = {}

    def __call__(self, request):
        self.requests.append(request)
        mishap = self.mishaps.get(len(self.requests)) or self.mishaps.get(request.path)
        return mishap or self.respond(request)


class GitHub(Tracker):
    """Serves threads in github-metadata-backup's form, as the repository `o/r`."""

    def __init__(self, backups, repo="o/r"):
        super().__init__()
        self.backups, self.repo, self.discussions = backups, repo, []
        self.has_pulls = True
        self.is_fine_grained = self.search_times_out = False
        self.largest_page = 100  # a larger page of comments is a 502
        self.most_nodes = 100  # a larger GraphQL page exceeds the resource limits
        # The comments of these issues are still listed. One that was transferred has a new home.
        self.deleted, self.transferred = set(), {}
        self.broken = set()  # the threads whose own comments, or whose nodes, cannot be had

    def respond(self, request):
        self.site = f"http://{request.headers['host']}"
        authorization = request.headers.get("authorization")
        if authorization not in (None, f"Bearer {TOKEN}"):
            return 401, {}, {"message": "Bad credentials"}
        if request.path == "/api/graphql":
            return self.graphql(**request.body) if authorization else (401, {}, {})
        if request.path == "/api/v3/search/issues":
            return self.search(request.query["q"], int(request.query["per_page"]))
        path = request.path.removeprefix(f"/api/v3/repos/{self.repo}").strip("/")
        if not path:
            return {"html_url": f"{self.site}/{self.repo}", "has_discussions": True}
        kind, found = re.sub(r"/\d+", "", path), re.search(r"/(\d+)", path)
        number = found and int(found[1])
        if not request.path.startswith(f"/api/v3/repos/{self.repo}/"):
            return NOT_FOUND
        if kind.startswith("pulls") and not self.has_pulls:
            return NOT_FOUND
        if kind.endswith("comments") and int(request.query.get("per_page", 30)) > self.largest_page:
            return 502, {}, b"<html>"
        if number in self.deleted:
            return 410, {}, {"message": "This issue was deleted"}
        if number in self.transferred:
            return (
                (301, {"Location": self.transferred[number]}, {}) if kind == "issues" else NOT_FOUND
            )
        if number in self.broken and kind != "issues":
            return 500, {}, {}
        backups = [b for b in self.backups if not number or head(b)["number"] == number]
        if number and not backups:
            return NOT_FOUND
        if number and kind == "issues":
            return self.shown(backups[0], head(backups[0]), kind)
        return self.page(request, backups, kind)

    def search(self, query, most):
        words, _, rest = query.partition(f" repo:{self.repo}")
        if self.is_fine_grained and not rest:
            return 422, {}, {"message": "Query must include 'is:issue' or 'is:pull-request'"}
        kind = {"": "", " is:issue": "issue", " is:pull-request": "pull"}[rest]
        found = [
            b for b in self.backups if (not kind or kind in b) and has_words(said_in(b), words)
        ]
        items = [self.shown(backup, head(backup), "issues") for backup in found[:most]]
        return {"items": items, "incomplete_results": self.search_times_out}

    def listed(self, backup, kind):
        if kind == "issues":
            is_gone = head(backup)["number"] in {*self.deleted, *self.transferred}
            return [] if is_gone else [head(backup)]
        if kind == "pulls/comments":
            return backup.get("comments", ())
        event = "commented" if kind == "issues/comments" else "reviewed"
        return [each for each in backup["events"] if each.get("event") == event]

    def shown(self, backup, item, kind):
        parent = f"{self.site}/api/v3/repos/{self.repo}/issues/{head(backup)['number']}"
        if kind != "issues":
            return item | {"issue_url": parent, "pull_request_url": parent}
        pull = {"pull_request": {"merged_at": item.get("merged_at")}} if "pull" in backup else {}
        url = item["html_url"].replace("https://github.com", self.site)
        return item | pull | {"merged_at": None, "html_url": url}

    def page(self, request, backups, kind):
        query, since = request.query, request.query.get("since", "")
        items = [
            (backup, item)
            for backup in backups
            for item in self.listed(backup, kind)
            if item.get("updated_at", "~") >= since
        ]
        if query.get("sort") == "updated":
            items.sort(key=lambda pair: pair[1]["updated_at"])
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        if page > 5:
            return 422, {}, {"message": "Pagination is limited for this resource"}
        following = f"{self.site}{request.path}?{urlencode(query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > size * page else {}
        on_page = items[size * (page - 1) : size * page]
        return 200, link, [self.shown(backup, item, kind) for backup, item in on_page]

    def graphql(self, query, variables):
        size, after = variables["first"], variables.get("after")
        is_bare = "body" not in query
        if size > self.most_nodes and not is_bare:
            return graphql_error("RESOURCE_LIMITS_EXCEEDED")
        if "id" in variables:
            return {"data": {"node": self.rest_of_node(variables["id"], size, after)}}
        if number := variables.get("number"):
            if number in self.broken:
                return graphql_error("INTERNAL", {"repository": {"discussion": None}})
            [node] = [node for node in self.discussions if node["number"] == number]
            return {"data": {"repository": {"discussion": self.discussion_node(node, size)}}}
        if "pullRequests" in query:
            kind, as_node = "pullRequests", self.pull_node
            threads = [(b["pull"]["updated_at"], b) for b in self.backups if "pull" in b]
        else:
            kind, as_node = "discussions", self.discussion_node
            threads = [(node["updatedAt"], node) for node in self.discussions]
        page = connection(sorted(threads, key=lambda pair: pair[0], reverse=True), size, after)
        nodes = [as_node(thread) for _, thread in page["nodes"]]
        if is_bare:
            nodes = [{"number": n["number"], "updatedAt": n["updatedAt"]} for n in nodes]
        else:
            nodes = [None if node["number"] in self.broken else node for node in nodes]
        data = {"repository": {kind: page | {"nodes": nodes}}}
        return graphql_error("INTERNAL", data) if None in nodes else {"data": data}

    def pull_node(self, backup):
        pull, reviews = backup["pull"], list(map(review_node, self.listed(backup, "reviews")))
        node = {"number": pull["number"], "url": pull["html_url"], "updatedAt": pull["updated_at"]}
        return node | {"reviews": connection(reviews, 100)}

    def discussion_node(self, node, size=50):
        url = f"{self.site}/{self.repo}/discussions/{node['number']}"
        return node | {"url": url, "comments": connection(comment_nodes(node), size)}

    def rest_of_node(self, id, size, after):
        for discussion in self.discussions:
            if discussion["id"] == id:
                return {"comments": connection(comment_nodes(discussion), size, after)}
            for comment in discussion["comments"]:
                if comment["id"] == id:
                    return {"replies": connection(comment["replies"], size, after)}
        return None


def connection(nodes, size, after=None):
    end = int(after or 0) + size
    more = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
    return {"pageInfo": more, "nodes": nodes[int(after or 0) : end]}


def graphql_error(kind, data=None):
    return {"data": data, "errors": [{"type": kind, "message": "Something went wrong"}]}


def comment_nodes(discussion):
    return [c | {"replies": connection(c["replies"], 20)} for c in discussion["comments"]]


def head(backup):
    return backup.get("pull") or backup["issue"]


def said_in(backup):
    posts = [head(backup), *backup["events"], *backup.get("comments", ())]
    return " ".join([head(backup)["title"], *(post.get("body") or "" for post in posts)])


def review_node(review):
    user = review.get("user")
    return {
        "url": review["html_url"],
        "body": review.get("body") or "",
        "submittedAt": review.get("submitted_at"),
        "state": review["state"],
        "minimizedReason": review.get("hidden_in_graphql"),
        "author": user and {"login": user["login"], "__typename": user["type"]},
    }


class Jira(Tracker):
    def __init__(self, issues, cloud):
        super().__init__()
        self.issues, self.cloud = issues, cloud
        self.private = set()  # the keys of issues that only a token shows
        self.stuck = False  # whether every page is the first one again

    def respond(self, request):
        path, query = request.path.removeprefix("/jira/rest/api/"), request.query
        if TOKEN not in request.headers.get("authorization", TOKEN):
            return 200, {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}, {"issues": [], "total": 0}
        if path in ("2/serverInfo", "2/myself"):
            return {"deploymentType": "Cloud" if self.cloud else "Server"}
        hidden = set() if "authorization" in request.headers else self.private
        issues = [issue for issue in self.issues if issue["key"] not in hidden]
        start = 0 if self.stuck else int(query.get("nextPageToken", query.get("startAt", 0)))
        if one := re.fullmatch(r"\d/issue/([\w-]+)(?:/(comment|worklog))?", path):
            issue = next((issue for issue in issues if issue["key"] == one[1]), None)
            if not issue:
                return 404, {}, {"errorMessages": ["Issue does not exist"]}
            if not one[2]:
                return embedded(issue)
            entries = issue["fields"][one[2]][f"{one[2]}s"]
            return {"total": len(entries), f"{one[2]}s": entries[start:][:50]}
        if path != ("3/search/jql" if self.cloud else "2/search"):
            return 410, {}, {"errorMessages": ["Gone"]}
        if words := re.search(r'text ~ "(.*)"', query["jql"]):
            found = [issue for issue in issues if has_words(str(issue["fields"]), words[1])]
            return {"issues": list(map(embedded, found[: int(query["maxResults"])]))}
        since = not self.stuck and re.search(r"updated >= (\d+)", query["jql"])
        found = sorted(
            (i for i in issues if updated(i) >= int(since[1] if since else 0)), key=updated
        )
        page = list(map(embedded, found[start : start + 40]))
        if self.cloud:
            return {
                "issues": page,
                "nextPageToken": str(start + 40) if found[start + 40 :] else None,
            }
        return {"issues": page, "total": 10**9 if self.stuck else len(found)}


def updated(issue):
    return int(datetime.fromisoformat(issue["fields"]["updated"]).timestamp() * 1000)


def embedded(issue):
    """Inside an issue, Jira gives only the first 20 comments and work log entries."""
    fields = dict(issue["fields"])
    for field in fields.keys() & {"comment", "worklog"}:
        entries = fields[field][f"{field}s"]
        fields[field] = {f"{field}s": entries[:20], "total": len(entries)}
    return issue | {"fields": fields}
