class UserError(ValueError):
    """A request or an input that cannot be taken. The message names the cause and the fix."""

    def __init__(self, message: str, field: str = "") -> None:
        """A form shows the message beside its `field` of that name."""
        super().__init__(message)
        self.field = field
