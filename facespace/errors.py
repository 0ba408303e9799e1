"""The one exception that users are meant to see."""


class FacespaceError(Exception):
    """A problem that the user can mend. The message names the file, the cause and the remedy."""
