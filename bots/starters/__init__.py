"""Commented first bots, one for each game."""
