"""The games, each behind the protocol in `engines.protocol`."""

from engines.protocol import IllegalAction

__all__ = ["IllegalAction"]
