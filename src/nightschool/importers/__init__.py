"""Reads the histories that other programs write."""
