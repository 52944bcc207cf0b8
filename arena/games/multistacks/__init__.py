"""The pages of Multi-Stacks."""
