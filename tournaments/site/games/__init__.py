"""Single matches, and games against people: making, storing, finding and exporting them."""
