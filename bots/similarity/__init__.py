"""This package measures how much of their own code bots have in common. It never compiles or runs a bot.

First, `statements` splits every `.py` file into tokens. Nothing is parsed, so most syntax errors hide
nothing.

Then `tidying` drops what a copier can add freely: comments, docstrings, annotations, imports, module
prefixes, `print` calls, branches that never run and variables that nothing reads. All numbers count as one
token, and so do all strings.

Then `prints` hashes each run of 12 tokens. Runs stay within a function, and also lead from each header to
each statement under it, so the order of statements matters little. Data is no evidence: a table in brackets
is one token, a run of little but literals is left out, and a run that an entry repeats counts once.

A token is given if it is in a run of the starter, the learner, a tutorial's bot, a house bot or a handout.
The rest is the author's own code, except for functions that nothing calls. In `pairs`, similarity is the
share of one entry's own code that lies in runs which the other has too, whichever way round is greater. It is
a share of at least 80 tokens and 3% of the whole entry, and a pair is flagged from 60%. A floor of 120 tokens
would spare innocent beginners, but no copy of a beginner's bot would be flagged, not even an exact one.

Code is never discounted for being common in the class, since that would hide a solution that has gone round.
Instead, each passage says how many other entries have it.

The measure misses rewritten logic, code in a string or a data file, copied weights, copies from outside the
entries, and copies of under 48 tokens. It reads only an entry's first 500,000 characters or 50,000 tokens,
small files first. It can flag innocent entries whose own code is a textbook's search, a few lines that follow
the starter's hints, or a decision tree that a tool wrote out. docs/figures.md says how well it works.
"""
