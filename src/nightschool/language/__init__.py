"""Working with text and models. Imports only `model`."""
