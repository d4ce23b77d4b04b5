"""What `doctor` returns."""

from nightschool.model.base import Record


class Check(Record):
    """One part that was looked at. It is well if it has no problems."""

    name: str
    subject: str
    problems: list[str]


class Checkup(Record):
    checks: list[Check]

    @property
    def problems(self) -> list[str]:
        return [f"{check.name}: {problem}" for check in self.checks for problem in check.problems]
