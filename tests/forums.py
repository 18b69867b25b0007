"""Stand-ins for GitLab and Discourse, and the threads that they and a Slack export hold."""

import re
from urllib.parse import quote

from syncing import moment
from trackers import TOKEN, Tracker, has_words

PROJECT = "acme/tools/app"


def log_in(monkeypatch, site, token=TOKEN):
    for name, value in {"GITLAB_HOST": site, "DISCOURSE_URL": site}.items():
        monkeypatch.setenv(name, value)
    for name in ("GITLAB_TOKEN", "DISCOURSE_API_KEY"):
        monkeypatch.setenv(name, token)
    monkeypatch.setenv("DISCOURSE_API_USERNAME", "reader")


def note(id, body, author="sam", **fields):
    times = dict.fromkeys(("created_at", "updated_at"), moment(id))
    return {"id": id, "body": body, "author": {"username": author}, **times, **fields}


def gitlab_issue(number, notes=(), section="issues", project=PROJECT, **fields):
    """`discussions` is not a field of GitLab's own, and the stand-in leaves it out."""
    groups = [each if isinstance(each, list) else [each] for each in notes]
    return {
        "id": 5000 + number,
        "iid": number,
        "project_id": 7,
        "title": f"Thread {number}",
        "description": "Body.",
        "state": "opened",
        "author": {"username": "ana"},
        "created_at": moment(number),
        "updated_at": moment(number * 3),
        "web_url": f"https://gitlab.example/{project}/-/{section}/{number}",
        "user_notes_count": sum(not n.get("system") for group in groups for n in group),
        "discussions": [
            {"id": f"d{group[0]['id']}", "individual_note": len(group) == 1, "notes": group}
            for group in groups
        ],
        **fields,
    }


def merge_request(number, notes=(), **fields):
    return gitlab_issue(number, notes, "merge_requests", source_branch="topic", **fields)


class GitLab(Tracker):
    def __init__(self, items, project=PROJECT, folder=""):
        super().__init__()
        self.items, self.project, self.folder = items, project, folder
        self.members = {"ana": 40, "sam": 10}
        self.is_private, self.closed_sections = False, set()

    def respond(self, request):
        self.site = f"http://{request.headers['host']}{self.folder}"
        token, query = request.headers.get("private-token"), request.query
        if token not in (None, TOKEN):
            return 401, {}, {"message": "401 Unauthorized"}
        home = f"{self.folder}/api/v4/projects/{quote(self.project, safe='')}"
        if not f"{request.path}/".startswith(f"{home}/") or (self.is_private and not token):
            return 404, {}, {"message": "404 Project Not Found"}
        section, number, part = [*request.path.removeprefix(home).split("/"), "", "", ""][1:4]
        if not section:
            closed = {f"{name}_enabled": False for name in self.closed_sections}
            return {"id": 7, "path_with_namespace": self.project, **closed}
        if section in self.closed_sections:
            return 403, {}, {"message": "403 Forbidden"}
        if not token and (part or section in ("members", "search")):
            return 401, {}, {"message": "401 Unauthorized"}
        if section == "members":
            members = self.members.items()
            return [{"id": u, "username": u, "access_level": level} for u, level in members]
        if query.get("scope") == "notes":
            return self.page(request, self.notes_saying(query["search"]))
        section = query["scope"] if section == "search" else section
        items = [i for i in self.items if f"/-/{section}/" in i["web_url"]]
        items = [item for item in items if token or not item.get("confidential")]
        if number:
            if not (item := next((i for i in items if i["iid"] == int(number)), None)):
                return 404, {}, {"message": "404 Not found"}
            return self.page(request, item["discussions"]) if part else self.shown(item)
        items = [i for i in items if i["updated_at"] >= query.get("updated_after", "")]
        if words := query.get("search"):
            items = [i for i in items if has_words(f"{i['title']} {i['description']}", words)]
        items.sort(key=lambda item: item["updated_at"], reverse=query.get("sort") != "asc")
        return self.page(request, list(map(self.shown, items)))

    def notes_saying(self, words):
        return [
            each
            | {
                "noteable_type": "MergeRequest" if "source_branch" in item else "Issue",
                "noteable_iid": item["iid"],
            }
            for item in self.items
            for discussion in item["discussions"]
            for each in discussion["notes"]
            if has_words(each["body"], words)
        ]

    def shown(self, item):
        url = f"{self.site}/{self.project}/-/{item['web_url'].partition('/-/')[2]}"
        return {name: item[name] for name in item.keys() - {"discussions"}} | {"web_url": url}

    def page(self, request, entries):
        size = min(int(request.query.get("per_page", 20)), 100)
        page = int(request.query.get("page", 1))
        more = len(entries) > size * page
        # Its links name the address that it was set up with, which a proxy may hide.
        link = {"Link": '<http://gitlab.invalid/next>; rel="next"'} if more else {}
        headers = link | {"X-Next-Page": str(page + 1) if more else ""}
        return 200, headers, entries[size * (page - 1) : size * page]


def topic(id, replies=(), opening="<p>Body.</p>", **fields):
    said = [each if isinstance(each, dict) else {"cooked": each} for each in (opening, *replies)]
    posts = [
        {
            "id": id * 1000 + number,
            "post_number": number,
            "post_type": 1,
            "topic_id": id,
            "topic_slug": "a-plan",
            "username": "sam" if number > 1 else "ana",
            "user_id": 3,
            "created_at": moment(id + number),
            **post,
        }
        for number, post in enumerate(said, 1)
    ]
    return {
        "id": id,
        "title": f"Topic {id}",
        "slug": "a-plan",
        "archetype": "regular",
        "category_id": 1,
        "created_at": posts[0]["created_at"],
        "bumped_at": moment(id),
        "post_stream": {"posts": posts, "stream": [post["id"] for post in posts]},
        **fields,
    }


class Discourse(Tracker):
    """Category 2 is inside 1, 3 is restricted, and 4 is muted."""

    def __init__(self, topics, folder=""):
        super().__init__()
        self.topics, self.folder = topics, folder
        self.categories = {
            1: {"slug": "ideas"},
            2: {"slug": "later", "parent_category_id": 1},
            3: {"slug": "staff", "read_restricted": True},
            4: {"slug": "noise", "notification_level": 0},
        }
        self.lists_categories, self.needs_login = True, False
        self.mega_from = 10_000  # posts

    def respond(self, request):
        key = request.headers.get("api-key")
        if key not in (None, TOKEN) or (self.needs_login and not key):
            return 403, {}, {"errors": ["You are not permitted."], "error_type": "invalid_access"}
        if not request.path.startswith(f"{self.folder}/"):
            return 404, {}, b"<html>"
        path, page = request.path.removeprefix(self.folder), int(request.query.get("page", 0))
        categories = {
            id: {"id": id, "read_restricted": False, **own}
            for id, own in self.categories.items()
            if key or not own.get("read_restricted")
        }
        public = [t for t in self.topics if t["category_id"] in categories]
        if path == "/site.json":
            return {"categories": [*categories.values()] if self.lists_categories else []}
        if found := re.fullmatch(r"/c/(\d+)/show.json", path):
            return {"category": categories[int(found[1])]}
        if path == "/latest.json":
            return self.listing([t for t in public if t["category_id"] != 4], page)
        if found := re.fullmatch(r"/c/[\w/]+/(\d+)(/l/latest)?.json", path):
            own, inside = self.categories[int(found[1])], self.within(public, int(found[1]))
            is_top = own.get("default_view") == "top" and not found[2]
            if is_top or ("sort_order" in own and request.query.get("order") != "activity"):
                return self.listing(inside[:1] if is_top else inside, page, "created_at")
            return self.listing(inside, page)
        if path == "/search.json":
            return self.search(public, request.query["q"])
        found = re.fullmatch(r"/t/(\d+)(/posts)?.json", path)
        own = found and next((t for t in self.topics if t["id"] == int(found[1])), None)
        if not own or not (key or own in public):
            return 404, {}, {"errors": ["Not found."], "error_type": "not_found"}
        posts = [p for p in own["post_stream"]["posts"] if key or p["post_type"] != 4]
        if found[2]:
            ids = {int(id) for name, id in request.pairs if name == "post_ids[]"}
            return {"post_stream": {"posts": [post for post in posts if post["id"] in ids][:50]}}
        start = min(max(page - 1, 0), (len(posts) - 1) // 20) * 20
        is_mega = len(posts) >= self.mega_from
        ids = {"isMegaTopic": True} if is_mega else {"stream": [post["id"] for post in posts]}
        return own | {"post_stream": {"posts": posts[start : start + 20], **ids}}

    def within(self, topics, category):
        inside = {
            id for id, c in self.categories.items() if c.get("parent_category_id") == category
        }
        return [each for each in topics if each["category_id"] in {category, *inside}]

    def listing(self, topics, page, order="bumped_at"):
        topics = sorted(topics, key=lambda t: (t.get("pinned", False), t[order]))[::-1]
        more = {"more_topics_url": f"/latest?page={page + 1}"} if topics[30 * page + 30 :] else {}
        return {"topic_list": {"topics": list(map(heading, topics[30 * page :][:30])), **more}}

    def search(self, topics, query):
        words, _, category = query.partition(" category:")
        best_posts = {
            each["id"]: (each, post)
            for each in (self.within(topics, int(category)) if category else topics)
            for post in each["post_stream"]["posts"]
            if has_words(f"{each['title']} {post['cooked']}", words)
        }
        found = [*best_posts.values()][:50]
        return {
            "topics": [heading(each) for each, _ in found],
            "posts": [{"topic_id": t["id"], "blurb": post["cooked"][:200]} for t, post in found],
            "grouped_search_result": {"error": None},
        }


def heading(topic):
    return {name: topic[name] for name in topic.keys() - {"post_stream"}}
