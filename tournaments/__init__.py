"""Refereeing, scheduling and rating games, and the queue that gets them played."""
