"""The Django project: settings, accounts, pages, the HTTP API and the commands."""

import os

# Idle BLAS threads spin on the matches' cores, and double a fit's CPU time. NumPy reads these on import.
for _variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")
