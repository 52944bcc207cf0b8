"""The Django app for tournaments, the ladder and the queue.

Pages, the API and commands call these functions. Who may call one is decided in `arena.accounts`.
"""
