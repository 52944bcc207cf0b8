"""The replay viewer's Python half, shared by the site and the local commands. It imports no Django."""
