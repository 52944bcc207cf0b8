"""People, their tokens and links, and what each may see and do."""
