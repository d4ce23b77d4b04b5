"""The tables of the graph."""
