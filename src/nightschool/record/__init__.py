"""Turns calls into stored events."""
