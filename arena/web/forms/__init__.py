"""Forms read what was sent, and show refusals. The functions behind them decide what is allowed."""
