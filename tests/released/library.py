"""The Python names that docs/bots.md and docs/engines.md list: their parameters, and what they give.

The members that a seat sets on a Bot are printed by the bots of the seeded calls, in commands.py.
"""

import json
import subprocess
import sys

from tests.released.records import as_json

_SETUP = """
import copy, pickle
from random import Random
import numpy as np
import engines
from bots.api import Bot
from engines import IllegalAction, multistacks, run
from engines.envs import multistacks_env, run_env
from engines.multistacks import CARDS, HAND_LIMIT, ROLES, Card, MultiStacks, Solution, cards_of, fits, solve
from engines.multistacks import encoding as card_encoding
from engines.run import CELLS, ROWS, Cell, Hand, Run, ahead, around, cells_of, distance, neighbours
from engines.run import encoding as run_encoding
from engines.run.batch import Batch

def played(state, seed):
    rng, states = Random(seed), [state]
    while not state.is_over:
        states.append(state := state.apply(rng.choice(state.legal_actions())))
    return states

def stepped(env):
    env.reset(seed=1)
    while not (last := env.last())[2]:
        env.step(int(np.flatnonzero(last[0]["action_mask"])[-1]))
    return [env.possible_agents, env.agent_selection, last[0], last[1], env.position]

def rendered(env):
    env.reset(seed=1)
    return env.render()

duel = played(Run.start(), 1)
deal = played(MultiStacks.deal(3, Random(1).sample(CARDS, 52), ROLES), 1)
board, table = duel[40], deal[30]
ending = MultiStacks.parse("2S,4S/3H AS,9C - same,alternate 0 draw 0 hard")
batch = Batch.of(duel[::20])
"""
_CALLABLES = """
    Bot.choose Run.start Run.parse MultiStacks.deal MultiStacks.parse neighbours distance around ahead
    cells_of board.legal_actions board.action board.apply board.cows board.cowboys board.hand board.piece_at
    board.bitboards table.legal_actions table.action table.apply table.view table.sample table.hand
    table.playable fits cards_of solve Batch.start Batch.of batch.take batch.legal_mask batch.observe
    batch.step batch.random_actions batch.playout run_encoding.action_number run_encoding.legal_mask
    run_encoding.observe run_env multistacks_env card_encoding.action_number card_encoding.legal_mask
    card_encoding.observe Bot.chart
"""
_STATE = "player is_over phase legal_actions()"
_RUN = "scores winner cows(0) cowboys(1) hand(0).cows hand(1).cowboys piece_at('c1') bitboards(1)"
_CARDS = """
    won cards_left players hard max_stacks hand(1) pile pile_size hand_bits[2] pile_bits tops roles spare
    playable(0) given stuck view() view().sample(Random(1))
"""
_EXPRESSIONS = [
    *(f"[state.{member} for state in duel]" for member in f"{_STATE} {_RUN}".split()),
    *(f"[state.{member} for state in deal]" for member in f"{_STATE} {_CARDS}".split()),
    "duel + deal",
    "all(type(state).parse(str(state)) == state for state in duel + deal)",
    "duel + deal == copy.deepcopy(duel + deal) == pickle.loads(pickle.dumps(duel + deal))",
    "len({*duel, *deal, *map(copy.copy, duel)})",
    "{a: [a.kind, a.source, a.target, a.piece] for state in duel for a in state.legal_actions()}",
    "{a: [a.kind, a.seat, a.card, a.stack] for state in deal for a in state.legal_actions()}",
    "isinstance(board.legal_actions()[0], run.Action)",
    "isinstance(table.legal_actions()[0], multistacks.Action)",
    "[isinstance(CELLS[0], Cell), isinstance(CARDS[0], Card), isinstance(solve(ending), Solution)]",
    "[board.hand(0) == Hand(*board.hand(0)), issubclass(IllegalAction, ValueError)]",
    "Run.start().action(' Place  COW c1')",
    "Run.start().apply('score a1')",
    "Run.parse('nonsense')",
    "Bot().choose(board)",
    "[(bot := Bot()).seat, bot.history, bot.time_left > 0, bot.increment, bot.rng.random()]",
    "[(tight := MultiStacks.deal(2, CARDS, ROLES[:2], stacks=1)), tight.hard, tight.max_stacks]",
    "[[cell, cell.row, cell.column, cell.bit, cell.number, neighbours(cell)] for cell in CELLS]",
    "[distance('a1', cell) for cell in CELLS]",
    "[[cells_of(bits := ROWS[row]), around(bits), ahead(bits, 0), ahead(bits, 1)] for row in range(1, 8)]",
    "[[card, card.rank, card.suit, card.is_red, card.bit, card.number] for card in CARDS]",
    "[ROLES, HAND_LIMIT, cards_of(table.pile_bits)]",
    "{role: [card for card in CARDS if fits(card, 'KS', role)] for role in ROLES}",
    "MultiStacks.deal(2, CARDS, ROLES[:2], hard=True)",
    "MultiStacks.parse('7H,9D/6S,8C 8S,JD,5H {4C,TH} alternate,same 0 draw 0 standard').apply('draw')",
    # Which line it finds, and how fast, is not promised.
    "[(found := solve(ending, nodes=1000)).winnable, len(found.line) > 0, found.nodes >= 0]",
    "[len(batch), batch[1], batch.take([2, 0])[0], batch.player, batch.is_over, batch.scores]",
    "[batch.legal_mask(), batch.observe(), Batch.start(2).step(Batch.start(2).legal_mask().argmax(1))[1]]",
    "batch.random_actions(np.random.default_rng(0)).shape",
    "batch.playout(np.random.default_rng(0)).is_over",
    "[run_encoding.ACTIONS, run_encoding.PLANES, run_encoding.action_number('score e7')]",
    "[run_encoding.legal_mask(board), run_encoding.observe(board), run_encoding.observe(board, seat=1)]",
    "[card_encoding.ACTIONS, card_encoding.SECTIONS, card_encoding.action_number('draw')]",
    "[card_encoding.legal_mask(table), card_encoding.observe(table), card_encoding.observe(table, seat=2)]",
    "stepped(run_env())",
    "stepped(multistacks_env(players=3, hard=True))",
    "[rendered(run_env(render_mode='ansi')), rendered(multistacks_env(render_mode='ansi'))]",
]

# In a process of its own, since the recorder's folder may hold another release than its Python does.
_EVALUATE = """
import inspect, json, sys

def plain(value):
    if hasattr(value, "dtype"):
        return [str(value.dtype), value.tolist()]
    return sorted(value) if isinstance(value, (set, frozenset)) else str(value)

def outcome(find, text):
    try:
        return find(eval(text, names))
    except Exception as error:
        known = ("IllegalAction", "ValueError", "NotImplementedError")
        raised = [kind.__name__ for kind in type(error).__mro__ if kind.__name__ in known]
        return {"raises": dict.fromkeys(raised or [repr(error)], True)}

def parameters(function):
    return [
        {"name": p.name, "by_position": p.kind < p.VAR_POSITIONAL, "by_name": p.kind != p.POSITIONAL_ONLY}
        | ({} if p.default is p.empty else {"default": p.default})
        for p in inspect.signature(function).parameters.values()
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]

asked, names = json.load(sys.stdin), {}
exec(asked["setup"], names)
found = {
    "parameters": {text: outcome(parameters, text) for text in asked["parameters"]},
    "values": {text: outcome(lambda value: value, text) for text in asked["values"]},
}
print(json.dumps(found, default=plain))
"""


def record(folder):
    found = evaluate(folder, {"setup": _SETUP, "parameters": _CALLABLES.split(), "values": _EXPRESSIONS})
    return {"library.json.xz": as_json({"setup": _SETUP} | found)}


def evaluate(folder, asked):
    command = [sys.executable, "-c", _EVALUATE]
    return json.loads(subprocess.check_output(command, input=json.dumps(asked).encode(), cwd=folder))
