"""What qlearn raises and warns."""


class Error(RuntimeError):
    """Any failure that qlearn reports."""


class InputError(Error, ValueError):
    """A failure that the caller can mend: a bad file, setting, space or observation."""


class TrustWarning(UserWarning):
    """A reason not to trust a result."""
