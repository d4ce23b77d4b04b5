"""A correction in one conversation reaches the next. Needs OPENAI_API_KEY."""

from pydantic_ai import Agent

from nightschool import Nightschool
from nightschool.integrations.pydantic_ai import Learning

with Nightschool("agent.db") as ns:
    agent = Agent("openai:gpt-6.1-terra", capabilities=[Learning(ns.bind(scope="user:ana"))])

    first = agent.run_sync("Add lodash to the project.")
    agent.run_sync("No, always use pnpm here.", message_history=first.all_messages())

    print(agent.run_sync("Set up the test runner.").output)
