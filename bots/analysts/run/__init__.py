"""The analyst of Run proves as much of a game's ending as it can, and estimates the earlier positions.

An estimated mistake is marked only once the better action has been searched as deeply as the chosen one, and
only if it loses enough. So a game that slips away by small steps can show no mistake at all. The value
assumes strong play by both sides: between weak bots, a lead means less.

As plain Python it searches fewer positions. Its exact values are then as sure, but fewer, and its estimates
are rougher. A site keeps such an analysis, even once its workers are compiled.
"""

from bots.analysts.run._review import analyse

__all__ = ["analyse"]
