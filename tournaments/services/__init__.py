"""What the site can do, as functions on the models. Pages, the API and commands all call these.

A request that cannot be met raises `bots.refusal.Refusal`. Who may ask is the doors' business.
"""
