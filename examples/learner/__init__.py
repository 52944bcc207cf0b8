"""The bot that `examples.train_run` trains."""
