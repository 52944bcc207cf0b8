"""The Django app for authors, their bots and the versions that they upload."""
