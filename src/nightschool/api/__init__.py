"""The parts of `Nightschool`: `ns.memories`, `ns.settings`, `ns.jobs` and the rest."""
