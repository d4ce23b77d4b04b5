"""Plain typed data. Imports nothing else from the package."""
