"""Jobs."""

from nightschool.jobs.job import Job

JOBS: tuple[Job, ...] = ()
