"""The analyst of Multi-Stacks finds which action lost the deal, and whether the team could have seen it.

Its search knows the order of the pile. So the value is 1 up to the action that lost the deal and -1 after it,
and a game has one mistake at most: risks that came to nothing are not marked. If the search runs out of
nodes, the values between fall evenly and no action is blamed.

Two or three players with one stack seldom win, so estimates of their chances are too rough to blame anyone.
There an action is avoidable only if nothing hidden mattered, or if it loses with every pile in plain sight.
"""

from bots.analysts.multistacks.analyst import analyse

__all__ = ["analyse"]
