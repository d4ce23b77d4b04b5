"""A correction in one conversation reaches the next. Needs OPENAI_API_KEY."""

from contextlib import closing

from agents import Agent, Runner, SQLiteSession

from nightschool import Nightschool
from nightschool.integrations.openai_agents import LearningSession, tools

WEEK = {"monday": ["Add lodash to the project.", "No, always use pnpm here."], "friday": ["Set up the test runner."]}

with Nightschool("agent.db") as ns:
    ana = ns.bind(scope="user:ana")
    agent = Agent(name="Helper", tools=tools(ana))

    for day, conversation in WEEK.items():
        with closing(SQLiteSession(day)) as history:
            session = LearningSession(ana, history)
            for text in conversation:
                print(Runner.run_sync(agent, text, session=session, run_config=session.run_config).final_output)
