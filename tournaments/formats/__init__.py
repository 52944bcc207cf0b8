"""The formats of a tournament."""
