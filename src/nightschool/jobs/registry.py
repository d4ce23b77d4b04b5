"""The one list of jobs and learners, which every way of running them uses."""

from collections.abc import Mapping
from functools import partial

from nightschool.jobs import agent, approvals, connecting, equivalence, impact, indexing, inference, upkeep
from nightschool.jobs.background import background_job
from nightschool.jobs.job import Job
from nightschool.jobs.learning import learning_job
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
from nightschool.learn.learner import Learner
from nightschool.model.errors import InvalidInput, NotFound

# In the order that they run.
_FROM_WORDS = (statements, forgetting, commitments, notes, topics, findings, widening)
_FROM_WORK = (routines, playbook, tool_errors, edits, dismissals, feedback, retrospective, skills)
_HOUR, _DAY = 3600, 86400


class Registry:
    def __init__(self) -> None:
        self.learners: list[Learner] = []
        self._jobs: dict[str, Job] = {}
        for module in _FROM_WORDS + _FROM_WORK:
            self.add(module.LEARNER)
        self.add(background_job(self.readers()))
        self.add(indexing.JOB)
        for job in (*connecting.JOBS, *equivalence.JOBS, *inference.JOBS, *agent.JOBS, *impact.JOBS):
            self.add(job)
        self.add(approvals.JOB)
        self.add(Job("files", 1, upkeep.write_files, on_change=True))
        self.add(Job("files_daily", _DAY, upkeep.write_files))  # Old mistakes drop out when nothing is recorded, too.
        self.add(Job("retention", _HOUR, partial(upkeep.retain, self.readers)))
        self.add(Job("staleness", _DAY, upkeep.ask_about_stale))

    def add(self, work: Job | Learner) -> None:
        if work.name in self._jobs:
            raise InvalidInput(f"there is a job named {work.name!r} already")
        if isinstance(work, Learner):
            self.learners.append(work)
        self._jobs[work.name] = learning_job(work) if isinstance(work, Learner) else work

    def get(self, name: str) -> Job:
        if name not in self._jobs:
            raise NotFound(f"no job {name!r}; the jobs are: {', '.join(self._jobs)}")
        return self._jobs[name]

    def checked(self, intervals: Mapping[str, float]) -> dict[str, float]:
        return {self.get(name).name: seconds for name, seconds in intervals.items()}

    def readers(self) -> list[tuple[str, str]]:
        """Each learner's name, with each source that it reads."""
        return [(learner.name, source) for learner in self.learners for source in learner.sources]

    def jobs(self) -> list[Job]:
        """Learners first, so that the rest see what they learned."""
        learning = {learner.name for learner in self.learners}
        return sorted(self._jobs.values(), key=lambda job: job.name not in learning)
