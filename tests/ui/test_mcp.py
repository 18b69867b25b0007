import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


def test_the_mcp_server_answers_the_official_client(demo_home):
    async def talk():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "whyso", "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:
            calls = [
                ("why", {"question": "Why not WebSockets?"}),
                ("why", {"question": "Why is the dashboard written in Elm?"}),
                ("show", {"key": "PARCEL-3"}),
                ("history", {"topic": "payload size limit"}),
                ("blame", {"file": "~nosuchuser/a.py", "line": 3}),
                ("show", {"key": "http://127.0.0.1:1/browse/EX-1"}),
                ("search", {"query": "proxies that drop sockets"}),
                ("read_thread", {"key": "PARCEL-1"}),
                ("cite", {"key": "PARCEL-1", "sentences": [5]}),
                ("cite", {"key": "PARCEL-1", "sentences": [5, 99]}),
                ("review_diff", {"folder": str(demo_home)}),
            ]
            prompt = await client.get_prompt("find_the_reason", {"question": "Why jitter?"})
            results = [await client.call_tool(*call) for call in calls]
            tried = await client.call_tool("tried", {"idea": "Give jobs a priority"})
            assert "**Refused**: [PARCEL-6]" in tried.content[0].text
            return await client.list_tools(), results, prompt.messages[0].content.text

    listed, results, prompt = asyncio.run(talk())
    why, declined, show, history, blame, linked, found, page, cited, miscited, diff = (
        result.content[0].text for result in results
    )
    assert {tool.name for tool in listed.tools} >= {"why", "show", "history", "blame", "cite"}
    assert all(tool.annotations.read_only_hint for tool in listed.tools)
    assert [place for place, result in enumerate(results) if result.is_error] == [4, 5, 9, 10]
    assert "[5] Half of our customers" in found and "[5] Half of our customers" in page
    assert '"Half of our customers' in cited and "https://tracker.example/browse/PARCEL-1" in cited
    assert "not a git repository" in diff
    assert "has no sentence 99" in miscited
    assert "Why jitter?" in prompt and "cite" in prompt
    assert "prox" in why and "https://tracker.example/browse/PARCEL-1" in why
    assert "Nothing on record" in declined and "Redis" in show and "PARCEL-11" in history
    assert "is not a file" in blame and "is not in the store" in linked
