"""People, their tokens and links, and what each person may see and do."""
