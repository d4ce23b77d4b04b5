"""Reads relations between named things out of plain sentences."""
