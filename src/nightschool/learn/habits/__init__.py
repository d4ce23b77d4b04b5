"""Finds what a person changes in draft after draft. Nothing here reads or writes the database."""
