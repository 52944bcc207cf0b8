"""Runs a bot in a process of its own.

    referee ── Seat ──requests──▶ ┐
                  ◀──answers───── ├ the seat's process: `inside.runner` and the bot
                  ◀──log───────── ┘
            └─ ConfinedLauncher ──▶ template (`inside.template`), which forks and reaps the seats

Requests may hold pickles, since the referee is trusted. Answers are the short lines of `wire`.
`PortableLauncher` starts ordinary subprocesses instead, and confines nothing.
"""
