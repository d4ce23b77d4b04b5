"""A correction in one conversation reaches the next. Needs OPENAI_API_KEY."""

from openai import OpenAI

from nightschool import Nightschool

with Nightschool("agent.db") as ns:
    client = ns.bind(scope="user:ana").wrap(OpenAI())

    first = client.responses.create(model="gpt-6.1-terra", input="Add lodash to the project.")
    client.responses.create(model="gpt-6.1-terra", input="No, always use pnpm here.", previous_response_id=first.id)

    print(client.responses.create(model="gpt-6.1-terra", input="Set up the test runner.").output_text)
