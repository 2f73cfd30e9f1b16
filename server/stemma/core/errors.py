"""Errors that a user can act on."""


class StemmaError(Exception):
    """A failure with its cause as the message, and its remedy as `fix`."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message, fix)
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.message} {self.fix}".rstrip()


def explain(error: BaseException) -> StemmaError:
    """Put any failure in words for a user, who never sees a traceback."""
    if isinstance(error, StemmaError):
        return error
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        return StemmaError(
            f"{error.strerror}{where}.", fix="Check the path, its permissions and the free space."
        )
    return StemmaError(
        f"Stemma failed unexpectedly ({type(error).__name__}: {error}).",
        fix="Set STEMMA_DEBUG=1 to get the details for a bug report.",
    )
