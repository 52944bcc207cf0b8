"""Renaming, deleting and erasing bots, with all that tournaments and games hold of them."""
