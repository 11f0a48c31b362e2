"""What can go wrong in a store or a queue, on any engine."""

from tickler.records.record import Key


class Stale(Exception):
    """A conditional write lost: somebody else wrote the item first."""


class Gone(Exception):
    """The item was erased, with its session, while it was being worked on."""


class Corrupt(Exception):
    """A stored item that cannot be read. The message holds none of its content."""

    def __init__(self, key: Key) -> None:
        super().__init__(f"{key.pk} {key.sk} cannot be read")
        self.key = key


class Unavailable(Exception):
    """A temporary fault, such as a throttle or a full disk. The call may or may not have taken effect."""

    def __init__(self, detail: str = "The store did not answer") -> None:
        super().__init__(detail)
        self.detail = detail
        """Shown to the caller, so it holds no secret."""
