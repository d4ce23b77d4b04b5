"""Thin adapters for the agents that people already use."""
