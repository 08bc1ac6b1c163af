"""The errors that library code raises. One boundary per plugin turns them into a failed task."""


class FabricError(Exception):
    """Something went wrong. The text names the cause and the mend."""


class Refused(FabricError):
    """A change was declined before anything was touched."""


class Unreadable(FabricError):
    """A file or tool gave no answer."""

    MISSING = "missing"
    DENIED = "denied"
    TIMED_OUT = "timed-out"
    FAILED = "failed"
    NOT_CAPTURED = "not-captured"

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind
