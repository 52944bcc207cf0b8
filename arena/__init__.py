"""The Django project: settings, accounts, pages, the HTTP API and the commands."""

import os

# Idle BLAS threads spin on the matches' cores, and double a fit's CPU time. NumPy reads this on import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
