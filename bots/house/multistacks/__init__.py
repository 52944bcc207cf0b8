"""The house bots for Multi-Stacks."""
