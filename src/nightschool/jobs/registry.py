"""The one list of jobs and learners, which every way of running them uses."""

from collections.abc import Mapping
from functools import cached_property, partial

from nightschool.jobs.job import Job
from nightschool.learn.learner import Learner
from nightschool.model.errors import InvalidInput, NotFound

_HOUR, _DAY = 3600, 86400


class Registry:
    """The built-in work is imported when it is first asked for, so that a process that only reads does without."""

    def __init__(self) -> None:
        self._added: list[Job | Learner] = []

    @cached_property
    def _built_in(self) -> list[Job | Learner]:
        from nightschool.jobs import agent, approvals, connecting, equivalence, impact, indexing, inference, upkeep
        from nightschool.jobs.background import background_job
        from nightschool.learn import (
            commitments,
            dismissals,
            edits,
            feedback,
            findings,
            forgetting,
            notes,
            playbook,
            retrospective,
            routines,
            skills,
            statements,
            tool_errors,
            topics,
            widening,
        )

        # In the order that they run.
        from_words = (statements, forgetting, commitments, notes, topics, findings, widening)
        from_work = (routines, playbook, tool_errors, edits, dismissals, feedback, retrospective, skills)
        learners = [module.LEARNER for module in from_words + from_work]
        return [
            *learners,
            background_job(_readers(learners)),
            indexing.JOB,
            *(job for module in (connecting, equivalence, inference, agent, impact) for job in module.JOBS),
            approvals.JOB,
            Job("files", 1, upkeep.write_files, on_change=True),
            Job("files_daily", _DAY, upkeep.write_files, next_work=upkeep.next_files),
            Job("retention", _HOUR, partial(upkeep.retain, self.readers), next_work=upkeep.next_expiry),
            Job("staleness", _DAY, upkeep.ask_about_stale, next_work=upkeep.next_stale),
        ]

    @cached_property
    def _jobs(self) -> dict[str, Job]:
        return {work.name: _as_job(work) for work in self._built_in}

    @property
    def learners(self) -> list[Learner]:
        return [work for work in self._built_in + self._added if isinstance(work, Learner)]

    def add(self, work: Job | Learner) -> None:
        if work.name in self._jobs:
            raise InvalidInput(f"there is a job named {work.name!r} already")
        self._added.append(work)
        self._jobs[work.name] = _as_job(work)

    def get(self, name: str) -> Job:
        if name not in self._jobs:
            raise NotFound(f"no job {name!r}; the jobs are: {', '.join(self._jobs)}")
        return self._jobs[name]

    def checked(self, intervals: Mapping[str, float]) -> dict[str, float]:
        return {self.get(name).name: seconds for name, seconds in intervals.items()}

    def readers(self) -> list[tuple[str, str]]:
        """Each learner's name, with each source that it reads."""
        return _readers(self.learners)

    def jobs(self) -> list[Job]:
        """Learners first, so that the rest see what they learned."""
        learning = {learner.name for learner in self.learners}
        return sorted(self._jobs.values(), key=lambda job: job.name not in learning)


def _readers(learners: list[Learner]) -> list[tuple[str, str]]:
    return [(learner.name, source) for learner in learners for source in learner.sources]


def _as_job(work: Job | Learner) -> Job:
    from nightschool.jobs.learning import learning_job

    return learning_job(work) if isinstance(work, Learner) else work
