"""A tournament's life: setting it up, entering it, steering it, and marking it."""
