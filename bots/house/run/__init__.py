"""The house bots for Run."""
