from math import exp, log, sqrt

from bots.api import Bot
from engines.run import Action, Run

PLAYOUTS = 150
PLAYOUT_LENGTH = 6
EXPLORATION = 0.35


class Node:
    """A position in the tree, and how the playouts through it went for white."""

    def __init__(self, state: Run) -> None:
        self.state = state
        self.untried = state.legal_actions()
        self.children: dict[Action, Node] = {}
        self.visits = 0
        self.white_wins = 0.0

    def most_urgent_child(self) -> "Node":
        """By the UCB1 rule: a good record counts, and so does having been tried little."""
        doubt = EXPLORATION * sqrt(log(self.visits))
        sign = -1 if self.state.player else 1
        return max(
            self.children.values(),
            key=lambda child: sign * child.white_wins / child.visits + doubt / sqrt(child.visits),
        )


class MonteCarlo(Bot):
    """Grows a tree towards the actions whose short random playouts end well."""

    game = "run"

    def choose(self, state: Run) -> Action:
        root = Node(state)
        if len(root.untried) == 1:
            return root.untried[0]
        for _ in range(PLAYOUTS):
            path = self.descend(root)
            result = self.play_out(path[-1].state)
            for node in path:
                node.visits += 1
                node.white_wins += result
        return max(root.children, key=lambda action: root.children[action].visits)

    def descend(self, node: Node) -> list[Node]:
        """The way down to a new leaf, or to the end of the game."""
        path = [node]
        while node.children and not node.untried:
            node = node.most_urgent_child()
            path.append(node)
        if node.untried:
            action = node.untried.pop(self.rng.randrange(len(node.untried)))
            node.children[action] = Node(node.state.apply(action))
            path.append(node.children[action])
        return path

    def play_out(self, state: Run) -> float:
        """White's chances after a few actions that are random, except that no capture is missed."""
        for _ in range(PLAYOUT_LENGTH):
            if state.is_over:
                break
            actions = state.legal_actions()
            enemies = sum(state.bitboards(1 - state.player))
            captures = [action for action in actions if action.target and action.target.bit & enemies]
            state = state.apply(self.rng.choice(captures or actions))
        if state.is_over:
            return {0: 1.0, 1: 0.0, None: 0.5}[state.winner]
        return 1 / (1 + exp(worth(state, 1) - worth(state, 0)))


def worth(state: Run, seat: int) -> float:
    cows, cowboys = state.bitboards(seat)
    hand = state.hand(seat)
    return (
        state.scores[seat] + 0.6 * (cows.bit_count() + hand.cows) + 0.9 * (cowboys.bit_count() + hand.cowboys)
    )
