"""`python -m nightschool`."""

from nightschool.cli.app import app

app(prog_name="nightschool")
