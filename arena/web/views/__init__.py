"""Thin views on the functions that the API calls too."""
