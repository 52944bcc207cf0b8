"""The rules pages, cribs and drawings of the games that come with the arena. Their engines name them."""
