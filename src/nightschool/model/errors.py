"""The errors that Nightschool raises. Their messages name the cause and never hold recorded text."""


class NightschoolError(Exception):
    """The base of every error that a caller can act on."""


class InvalidInput(NightschoolError, ValueError):
    """An argument, a setting or a file is not acceptable. Nothing was changed."""


class NotFound(NightschoolError, LookupError):
    """This workspace has nothing under that id or name."""


class ModelUnavailable(NightschoolError):
    """A model cannot be loaded or reached. The work that needs it waits."""


class StorageError(NightschoolError):
    """The database cannot be opened, read or written."""
