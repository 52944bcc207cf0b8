"""The Bot class, the intake of uploads, the sandbox and the house bots."""
