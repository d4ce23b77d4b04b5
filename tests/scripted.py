"""A language model that follows a script. It plugs in as anyone's own model would."""

import json


class Scripted:
    """Each step is a reply, an error to raise, or a function of the records. The last step repeats."""

    def __init__(self, *steps):
        self.steps = list(steps) or [answer()]
        self.prompts = []

    def complete(self, prompt):
        self.prompts.append(prompt)
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        if isinstance(step, Exception):
            raise step
        return step(json.loads(prompt.text)) if callable(step) else step

    @property
    def batches(self):
        """The texts of the records in each call."""
        return [[record["text"] for record in records(json.loads(prompt.text))] for prompt in self.prompts]

    @property
    def seen(self):
        return " ".join(prompt.text for prompt in self.prompts)


def records(shown):
    return [*(message for thread in shown["threads"] for message in thread), *shown["tasks"], *shown["documents"]]


def fact(text, type="personal_fact", *quotes, subject="user"):
    """It cites the records in their order, one quote for each, or else its own text from the first."""
    evidence = [{"id": id, "quote": quote} for id, quote in enumerate(quotes or [text], 1)]
    return {"fact": text, "factType": type, "importance": 6, "subject": subject, "evidence": evidence}


def answer(*facts, summaries=(), conflicts=(), lessons=()):
    return json.dumps({"facts": facts, "summaries": summaries, "conflicts": conflicts, "lessons": lessons})
