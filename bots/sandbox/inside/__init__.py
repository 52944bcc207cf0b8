"""The code that runs in a seat's own process, beside the bot."""
