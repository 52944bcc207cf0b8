class UserError(ValueError):
    """A request or an input that cannot be taken. The message names the cause and the fix."""
