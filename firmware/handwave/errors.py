"""The one error that Handwave raises on purpose."""


class HandwaveError(Exception):
    """Something that the user can put right. The message says what happened and what to do."""
