"""Reads Markdown, notes, skill files and reports."""
