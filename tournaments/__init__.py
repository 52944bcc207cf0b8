"""Playing, organising and rating matches. Only `site` imports Django."""
