"""Every failure a user can cause or mend. Each message is one sentence that names the cause."""


class RecallscopeError(Exception):
    """The base of all errors that front ends show as they are."""


class InputError(RecallscopeError, ValueError):
    """An argument that cannot be used, such as an empty or oversized message."""


class SettingsError(InputError):
    """An unknown setting, or a value outside its range."""


class NotFoundError(RecallscopeError, LookupError):
    """No memory, turn or conversation has that id."""


class FormatError(RecallscopeError):
    """A file that cannot be imported; the store is left as it was."""


class StoreError(RecallscopeError):
    """A store that cannot be opened, read or written."""


class LaterReleaseError(StoreError):
    """The store holds something that only a later release can read."""


class EmbedderError(RecallscopeError):
    """The embedder cannot be loaded, or failed on a text."""


class EmbedderMismatchError(StoreError):
    """The store's vectors were made by another embedder than the one asked for."""


class ModelError(RecallscopeError):
    """The chat model gave no usable answer."""


class ModelUnavailableError(ModelError):
    """Nothing answers at the model server's address."""


class ModelMissingError(ModelError):
    """The server runs, but does not have the model."""


class CancelledError(RecallscopeError):
    """The caller stopped the work before it was done."""
