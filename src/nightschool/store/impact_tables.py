"""The tables of the impact."""
