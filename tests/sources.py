from textwrap import dedent, indent


def bot_source(choose="return self.rng.choice(state.legal_actions())", game="run", top=""):
    """With nothing on top, the body of choose begins on line 7."""
    body = indent(dedent(choose).strip(), " " * 8)
    header = f'from bots.api import Bot\n{dedent(top)}\nclass Mine(Bot):\n    game = "{game}"\n'
    return f"{header}\n    def choose(self, state):\n{body}\n"
