import math
import random

from bots.api import Bot


class Node:
    def __init__(self, state, parent=None, move=None):
        self.state = state
        self.parent = parent
        self.move = move
        self.children = []
        self.untried = state.legal_actions()
        self.wins = 0
        self.visits = 0

    def best_child(self, c=1.4):
        return max(self.children, key=lambda n: n.wins / n.visits + c * math.sqrt(math.log(self.visits) / n.visits))

    def expand(self):
        move = self.untried.pop()
        child = Node(self.state.apply(move), self, move)
        self.children.append(child)
        return child


def rollout(state):
    steps = 0
    while not state.is_over and steps < 20:
        state = state.apply(random.choice(state.legal_actions()))
        steps += 1
    return 0 if state.scores[0] >= state.scores[1] else 1


class Monte(Bot):
    game = "run"

    def choose(self, state):
        root = Node(state)
        for _ in range(60):
            node = root
            while not node.untried and node.children:
                node = node.best_child()
            if node.untried:
                node = node.expand()
            winner = rollout(node.state)
            while node is not None:
                node.visits += 1
                if node.parent and node.parent.state.player == winner:
                    node.wins += 1
                node = node.parent
        return max(root.children, key=lambda n: n.visits).move
