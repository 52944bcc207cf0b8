"""One match: its fixture, its deal, the referee and the report. The upload check plays such matches."""
