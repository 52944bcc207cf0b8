"""This package holds the pages: their views, forms, templates and static files."""
