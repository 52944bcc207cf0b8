"""This package plays, organises and rates matches. Only `site` imports Django."""
