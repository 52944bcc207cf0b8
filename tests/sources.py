from textwrap import dedent, indent


def bot_source(choose="return self.rng.choice(state.legal_actions())", game="run", top=""):
    """With nothing on top, the body of choose begins on line 7."""
    body = indent(dedent(choose).strip(), " " * 8)
    header = f'from bots.api import Bot\n{dedent(top)}\nclass Mine(Bot):\n    game = "{game}"\n'
    return f"{header}\n    def choose(self, state):\n{body}\n"


# These two pass their check, which is played at the standard clock, and crash at once at a long one.
CRASHER = bot_source("assert self.time_left < 50\nreturn state.legal_actions()[0]")
# Its source, its log and its fault each hold a word that the other two do not.
TALKER = bot_source(
    """
    print("hush" + "-log")  # hush-source
    if self.time_left > 50:
        raise ValueError("hush" + "-fault")
    return state.legal_actions()[0]
    """
)
