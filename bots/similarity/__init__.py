"""This package measures how much of their own code bots have in common. It never compiles or runs a bot."""
