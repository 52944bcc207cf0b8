"""The workers that empty the queue, and the scheduler that fills it."""
