"""The house bots for the OpenSpiel games in which the seats take turns and see everything."""
