"""An agent passes a correction on over MCP, the owner approves it, and the next conversation has it."""

import asyncio
import os
import sys
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters

from nightschool import Nightschool


async def converse(db, tool, **arguments):
    args = ["-m", "nightschool", "mcp", "--db", db]
    async with Client(StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ))) as client:
        print((await client.call_tool(tool, arguments)).content[0].text)


with TemporaryDirectory() as folder, Nightschool(db := f"{folder}/agent.db") as ns:
    rule = "Never mention pricing in a first email."
    asyncio.run(converse(db, "suggest_improvement", type="memory", content=rule, reason="I was told.", confidence=0.9))
    ns.inbox.approve(ns.inbox.list()[0].id)
    asyncio.run(converse(db, "get_context", request="Write to a new lead"))
