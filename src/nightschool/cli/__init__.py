"""The `nightschool` command: a thin caller of `Nightschool`."""
