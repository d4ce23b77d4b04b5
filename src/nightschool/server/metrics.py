"""A workspace's figures in Prometheus's text format. Labels are names from the code, and never content."""

import threading
from collections import defaultdict

from nightschool.model.results import Overview


class Traffic:
    """The requests that this process has answered."""

    def __init__(self) -> None:
        self._totals: defaultdict[str, dict[str, tuple[int, float]]] = defaultdict(dict)
        self._lock = threading.Lock()

    def add(self, workspace: str, route: str, status: int, seconds: float) -> None:
        labels = f'{{route="{route}",status="{status}"}}'
        with self._lock:
            count, total = self._totals[workspace].get(labels, (0, 0.0))
            self._totals[workspace][labels] = (count + 1, total + seconds)

    def of(self, workspace: str) -> list[tuple[str, tuple[int, float]]]:
        with self._lock:
            return sorted(self._totals[workspace].items())


def render(found: Overview, traffic: Traffic) -> str:
    gauges = {
        "events": found.events,
        "events_unread": found.unread,
        "memories": found.memories,
        "suggestions_waiting": found.waiting,
        "jobs_failing": sum(bool(job.last_run and job.last_run.error) for job in found.jobs),
        "model_calls_today": found.budget.calls if found.budget else 0,
        "model_tokens_today": found.budget.tokens if found.budget else 0,
    }
    lines = [f"# TYPE nightschool_{name} gauge\nnightschool_{name} {value}" for name, value in gauges.items()]
    lines.append("# TYPE nightschool_request_seconds summary")
    for labels, (count, total) in traffic.of(found.workspace):
        lines.append(f"nightschool_request_seconds_count{labels} {count}")
        lines.append(f"nightschool_request_seconds_sum{labels} {total:.6f}")
    return "\n".join(lines) + "\n"
