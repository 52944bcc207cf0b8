"""What there is to play: matches, the checks of uploads, and tables where a person sits."""
