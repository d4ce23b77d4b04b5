"""The HTTP API and the pages: thin callers of `Nightschool`, behind one guard."""
