"""An agent passes a correction on over MCP, the owner approves it, and the next task is given it."""

import asyncio
import os
import sys
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters

from nightschool import Nightschool


async def main(ns, db):
    args = ["-m", "nightschool", "mcp", "--db", db]
    async with Client(StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ))) as client:
        lesson = {"type": "memory", "content": "Never mention pricing in a first email."}
        await client.call_tool("suggest_improvement", lesson | {"reason": "I was told.", "confidence": 0.9})
        ns.inbox.approve(ns.inbox.list()[0].id)
        print((await client.call_tool("get_context", {"request": "Write to a new lead"})).content[0].text)


with TemporaryDirectory() as folder, Nightschool(db := f"{folder}/agent.db") as ns:
    asyncio.run(main(ns, db))
