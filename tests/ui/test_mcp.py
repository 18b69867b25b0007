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
            ]
            return await client.list_tools(), [await client.call_tool(*call) for call in calls]

    listed, results = asyncio.run(talk())
    why, declined, show, history, blame, linked = (result.content[0].text for result in results)
    assert {tool.name for tool in listed.tools} == {"why", "show", "history", "blame"}
    assert [result.is_error for result in results] == [False] * 4 + [True] * 2
    assert "prox" in why and "https://tracker.example/browse/PARCEL-1" in why
    assert "Nothing on record" in declined and "Redis" in show and "PARCEL-11" in history
    assert "is not a file" in blame and "is not in the store" in linked
