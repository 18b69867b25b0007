"""How fast GitLab's, Discourse's and Slack's files are read, by the megabyte, against Jira's JSON.

    python benchmarks/reading.py DATA

The samples are too small to time. So a part of a Jira corpus is written again in each form, with
the fields that a sample's own objects have. Nothing is embedded.
"""

import html
import json
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from whyso.progress import Reporter
from whyso.records import Post, Thread
from whyso.retrieval.importing import Importer
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.store import Store

Files = dict[str, Any]
EVERY = 6  # issues


def gitlab(samples: Path, threads: list[Thread]) -> Files:
    issue = json.loads((samples / "gitlab/issue.json").read_bytes())
    discussion = json.loads((samples / "gitlab/issue-discussions.json").read_bytes())[1]
    files: Files = {}
    for n, thread in enumerate(threads, 1):
        own = {"id": n, "iid": n, "title": thread.title, "description": thread.posts[0].text}
        files[f"{n}.json"] = issue | own | {"web_url": f"https://git.example/a/b/-/issues/{n}"}
        notes = (
            discussion["notes"][0] | {"id": id, "noteable_id": n, "body": post.text}
            for id, post in enumerate(thread.posts[1:])
        )
        files[f"{n}-discussions.json"] = [discussion | {"notes": [note]} for note in notes]
    return files


def discourse(samples: Path, threads: list[Thread]) -> Files:
    topic = json.loads((samples / "discourse/posts.json").read_bytes())
    model = topic["post_stream"]["posts"][1]

    def cooked(post: Post) -> str:
        return "\n".join(f"<p>{html.escape(line)}</p>" for line in post.text.split("\n"))

    files: Files = {}
    for n, thread in enumerate(threads, 1):
        posts = [
            model | {"id": id, "post_number": id, "cooked": cooked(post)}
            for id, post in enumerate(thread.posts, 1)
        ]
        stream = {"posts": posts, "stream": [post["id"] for post in posts]}
        files[f"{n}.json"] = topic | {"id": n, "title": thread.title, "post_stream": stream}
    return files


def slack(samples: Path, threads: list[Thread], *, with_blocks: bool) -> Files:
    """Since 2019 a message also has its text as `blocks`, and its author's profile."""
    with zipfile.ZipFile(samples / "slack/export.zip") as export:
        files = {name: json.loads(export.read(name)) for name in ("channels.json", "users.json")}
    user, channel = files["users.json"][0], files["channels.json"][0]["name"]
    shown = ("avatar_hash", "image_72", "first_name", "real_name", "display_name")
    profile = {name: user["profile"][name] for name in shown} | {"name": user["name"]}
    for n, thread in enumerate(threads):
        start = 1_600_000_000 + n * 86_400
        day = files[f"{channel}/{datetime.fromtimestamp(start):%Y-%m-%d}.json"] = []
        for second, post in enumerate(thread.posts, start):
            text = html.escape(post.text, quote=False)
            message = {
                "type": "message",
                "user": user["id"],
                "text": text,
                "ts": f"{second}.000100",
            }
            if with_blocks:
                words = [{"type": "text", "text": post.text}]
                section = {"type": "rich_text_section", "elements": words}
                message |= dict.fromkeys(("team", "user_team", "source_team"), user["team_id"])
                message |= {"client_msg_id": "0" * 36, "user_profile": profile}
                message["blocks"] = [{"type": "rich_text", "block_id": "a", "elements": [section]}]
            day.append(message | ({"thread_ts": f"{start}.000100"} if n % 2 else {}))
    return files


def write(folder: Path, files: Files, indent: int | None) -> None:
    for name, value in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(value, indent=indent), encoding="utf-8")


def megabytes_a_second(folder: Path) -> tuple[float, float, int]:
    """And the megabytes and the posts."""
    store = Store(folder.with_suffix(".store"))
    start = time.process_time()
    Importer(store, Reporter()).add(folder)
    seconds = time.process_time() - start
    size = sum(file.stat().st_size for file in folder.rglob("*.json")) / 1e6
    return size / seconds, size, store.post_count()


def main(data: str) -> None:
    samples = Path(data) / "samples"
    forms: dict[str, tuple[Callable[[Path, list[Thread]], Files], int | None]] = {
        "GitLab": (gitlab, None),
        "Discourse": (discourse, None),
        "Slack": (partial(slack, with_blocks=True), 4),
        "Slack before 2019": (partial(slack, with_blocks=False), 4),
    }
    with tempfile.TemporaryDirectory() as scratch:
        (jira := Path(scratch) / "jira").mkdir()
        with tarfile.open(Path(data) / "corpora/jira-zookeeper.tar.xz") as corpus:
            for n, member in enumerate(member for member in corpus if member.isfile()):
                if n % EVERY == 0 and (file := corpus.extractfile(member)):
                    (jira / f"{n}.json").write_bytes(file.read())
        threads = [
            thread.model_copy(update={"posts": [post for post in thread.posts if not post.bot]})
            for thread in read_path(jira)
            if isinstance(thread, Thread) and not thread.posts[0].bot
        ]
        base, size, posts = megabytes_a_second(jira)
        print(f"Jira: {size:.1f} MB, {posts:,} posts, {size / base:.1f} CPU s")
        for name, (form, indent) in forms.items():
            write(Path(scratch) / name, form(samples, threads), indent)
            speed, size, posts = megabytes_a_second(Path(scratch) / name)
            said = f"{size:.1f} MB, {posts:,} posts, {size / speed:.1f} CPU s"
            print(f"{name}: {said}, {speed / base:.2f} of Jira's speed")


if __name__ == "__main__":
    main(*sys.argv[1:])
