"""Forms read what was sent and fill it in again. What is allowed is decided where the API asks too."""
