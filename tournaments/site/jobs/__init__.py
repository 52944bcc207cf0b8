"""The queue, the workers that empty it, and the scheduler that fills it."""
