"""The pages of Run."""
