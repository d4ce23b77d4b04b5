"""Lists the commands, in the order that help shows them."""

from nightschool.cli import inbox, learning, memories, reading, upkeep
from nightschool.cli.options import command, group

app = group("Makes any AI agent better with use. Start with: nightschool learn PATH")

for function in (
    learning.learn,
    reading.context,
    learning.remember,
    learning.onboard,
    reading.search,
    reading.profile,
    memories.why,
    upkeep.status,
    upkeep.config,
    learning.run,
    learning.retry,
    upkeep.export,
    upkeep.erase,
):
    app.command()(command(function))
app.add_typer(memories.app, name="memories")
app.add_typer(inbox.app, name="inbox")
