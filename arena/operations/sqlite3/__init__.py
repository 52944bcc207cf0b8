"""The site's SQLite backend. Django looks for it in `base`."""
