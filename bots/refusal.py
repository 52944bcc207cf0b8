class Refusal(ValueError):
    """Input that cannot be taken. The message names the cause and the fix."""
