"""Finds the lasting statements, corrections and reminders in a speaker's own words."""
