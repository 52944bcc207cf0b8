"""The pages that all OpenSpiel games share."""
