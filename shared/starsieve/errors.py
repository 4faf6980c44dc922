"""Errors whose message is meant for the user."""


class StarsieveError(Exception):
    """The base of every error that starsieve raises on purpose."""


class InvalidInput(StarsieveError, ValueError):
    """A message or an argument was refused. Nothing was changed."""


class UnknownProfile(StarsieveError, LookupError):
    """No profile has this id."""


class UnknownDocument(StarsieveError, LookupError):
    """The document was never seen, or is no longer held."""


class UnreadableState(StarsieveError):
    """Stored state is damaged, or was written by a later version."""
