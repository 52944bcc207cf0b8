"""Finished matches: storing, finding and exporting them."""
