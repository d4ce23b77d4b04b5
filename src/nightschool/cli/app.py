"""Lists the commands, in the order that help shows them."""

import logging

from nightschool.cli import (
    connecting,
    feedback,
    goals,
    graph,
    health,
    impact,
    inbox,
    learning,
    memories,
    playbook,
    reading,
    recording,
    running,
    serving,
    skills,
    upkeep,
    voice,
)
from nightschool.cli.options import command, group

logging.getLogger("nightschool").addHandler(logging.NullHandler())  # A command reports its own failures.

app = group("Makes any AI agent better with use. Start with: nightschool learn PATH")

for function in (
    learning.learn,
    reading.context,
    learning.remember,
    learning.onboard,
    reading.search,
    reading.profile,
    memories.why,
    serving.serve,
    connecting.mcp,
    connecting.install,
    connecting.pause,
    connecting.resume,
    running.daemon,
    running.worker,
    running.chat,
    upkeep.status,
    upkeep.config,
    learning.run,
    learning.retry,
    upkeep.export,
    upkeep.erase,
    health.backup,
    health.doctor,
):
    app.command()(command(function))
for opens_nothing in (connecting.uninstall, connecting.hook):
    app.command()(opens_nothing)
for name, commands in {
    "memories": memories, "inbox": inbox, "record": recording,
    "playbook": playbook, "voice": voice, "feedback": feedback, "skills": skills, "token": serving,
    "graph": graph, "goals": goals, "impact": impact,
}.items():  # fmt: skip
    app.add_typer(commands.app, name=name)
