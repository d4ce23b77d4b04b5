"""A correction in one conversation reaches the next. Needs ANTHROPIC_API_KEY."""

from anthropic import Anthropic

from nightschool import Nightschool

with Nightschool("agent.db") as ns:
    client = ns.bind(scope="user:ana").wrap(Anthropic())

    for conversation in (["Add lodash to the project.", "No, always use pnpm here."], ["Set up the test runner."]):
        history = []
        for text in conversation:
            history.append({"role": "user", "content": text})
            with client.messages.stream(model="claude-sonnet-5-6", max_tokens=1000, messages=history) as stream:
                print(stream.get_final_text())
                history.append({"role": "assistant", "content": stream.get_final_message().content})
