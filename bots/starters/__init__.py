"""Each game has a starter here: a first bot with comments."""
