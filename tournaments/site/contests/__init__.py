"""A tournament's life: setting it up, entering it, running it and grading it."""
