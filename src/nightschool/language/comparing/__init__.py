"""Tells whether two statements repeat, replace or leave each other alone."""
