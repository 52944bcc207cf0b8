"""The course lies above this package, and learns of a tournament's life through these signals.

Each is sent with the `tournament`, in the transaction that holds that tournament's lock.
"""

from django.dispatch import Signal

# The cutoff has passed, and every upload that may count has its verdict. A receiver may still change entries.
starting = Signal()
standings_stored = Signal()
# The tournament has finished, or was cancelled.
ended = Signal()
