"""The house bots for the OpenSpiel games that allow no search."""
