"""Finds what a text is about."""
