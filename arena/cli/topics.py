"""What holds for several commands. `arena --help` ends with these topics, and the manual shows them too."""

_BOTS = """
A BOT is a .py file, a folder, a zip file or a house bot. House bots come with the arena, and have names such
as house:greedy.

Results show each bot as you named it. If you name the same bot twice, the second is shown as mine.py#2.
"""

_PARAMETERS = """
To try other values without editing your bot, write the values after an @. This works wherever a command takes
a BOT.

\b
  arena compare mine.py@depth=3,cow=55.5 mine.py
  arena play mine.py house:master@nodes=500

A parameter is a class attribute that holds plain data, such as depth = 2, or a constant in capitals, such as
COW = 55. If several files have the constant, the one in the file of the bot's class is changed. What __init__
assigns to self cannot be changed, so move that line into the class.

A value is a number, true, false, a text, or a Python literal such as (1,2). It must suit the value that it
replaces.

The line is changed before your file runs, so values that depend on it change too. An attribute that shares
its line with another, as in "low, high = 1, 9", is changed only after your file has run. You cannot submit a
bot with such a change.

If a file really has an @ in its name, the whole name is taken as the file.
"""

_STOPPING = """
Press Ctrl-C, or send SIGTERM, to stop play, tournament, compare, place or tune. The command prints the result
so far and writes its files. If that takes more than 5 seconds, press Ctrl-C again to end the command at once.

To be able to carry on later, give --save. Then repeat the command with --resume. The result is the same as if
you had never stopped.

\b
  arena compare new.py old.py --save games.jsonl
  arena compare new.py old.py --save games.jsonl --resume

When you resume, the bots' files, their parameters, the deals and the clock must be the same as before. You
may raise --games, --rounds or --cap, to play for longer. But you cannot change --games for tune, which uses
it to size every step, or for place once the games with unknown partners have begun.
"""

_CPU_TIME = """
Under each result, a table shows the CPU seconds that each bot used: the mean and the most in one game, the
longest action, and the least time that was left on the bot's clock. The file of --save has the time of every
action.

With --profile you also see your bot's slowest functions and lines. Time that is spent in the engine or in a
library counts for your line that called it. The profiler looks at your bot once a millisecond, which uses a
little of the bot's clock.

A profile leaves out loading, resumed games, and any action that ran out of time. It does not work on Windows,
or for a bot that uses SIGALRM.
"""

_SANDBOX = """
On Linux, each bot runs in a sandbox, which keeps the bot away from your files and the network.

On other systems, and with --no-sandbox, a bot can do anything that you can do, so play only bots that you
trust. Such a bot reports its own CPU time. Outside Linux it also has no memory limit. The commands have not
been tested on Windows or macOS.
"""

_OUTPUT = """
With --json, a command prints JSON and nothing else on standard output. Warnings and profiles go to standard
error. Measured times are left out, so the same seed gives the same text.

The commands play, tournament and compare print these members:

\b
  game         The name of the game.
  seed         The seed. Give it to --seed to repeat the games.
  interrupted  True if the run was stopped early.
  games        Every game, with its actions and its result.
  standings    A row for each bot. Among its members are name, rank,
               games, faults (the number of errors), rating, low, high
               and built_on (the house bot that it is built on, or null).

The rating in these standings compares only the bots of that run. For a rating on the site's scale, use arena
place.

Every command ends with one of these exit statuses:

\b
  0    The command did its work.
  1    The command failed or refused, and said why.
  2    The command was typed wrongly.
  130  You stopped the run.
"""

TOPICS = {
    "Naming a bot": _BOTS,
    "Changing a bot's parameters": _PARAMETERS,
    "Stopping and resuming": _STOPPING,
    "CPU time": _CPU_TIME,
    "The sandbox": _SANDBOX,
    "Output for programs": _OUTPUT,
}
