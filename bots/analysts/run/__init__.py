"""The analyst of Run."""

from bots.analysts.run._review import analyse

__all__ = ["analyse"]
