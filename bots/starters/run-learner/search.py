"""A best-first minimax search. For speed, it asks the network about hundreds of positions at once."""

import heapq
from itertools import count

from network import Network, final_lead

from engines.run import Action, Run
from engines.run.batch import Batch

# One batch holds all the positions that follow from this many leaves.
LEAVES_A_BATCH = 32
# Each action adds this many cows to the cost of its line. A higher value makes the search wider.
DEPTH_COST = 0.03


class Node:
    __slots__ = ("children", "state", "value")

    def __init__(self, state: Run) -> None:
        self.state = state
        # The value is White's expected final lead. It comes from the network at a leaf, else from minimax.
        self.value = 0.0
        self.children: list[Node] = []


class Search:
    def __init__(self, network: Network, state: Run) -> None:
        self.network = network
        self.root = Node(state)
        # A turn's two actions often give the same position in either order, so each position has one node.
        self.nodes = {state: self.root}

    def grow(self) -> bool:
        """Searches one more batch. Returns False if every line has already reached the end of the game."""
        leaves, fresh = self.promising_leaves(), []
        for leaf in leaves:
            for action in leaf.state.legal_actions():
                new = Node(leaf.state.apply(action))
                child = self.nodes.setdefault(new.state, new)
                leaf.children.append(child)
                if child is new:
                    fresh.append(child)
        if fresh:
            values = final_lead(self.network, Batch.of(node.state for node in fresh))
            for node, value in zip(fresh, values.tolist(), strict=True):
                node.value = value
        self.back_up(self.root, set())
        return bool(leaves)

    def promising_leaves(self) -> list[Node]:
        """Finds the ends of the cheapest lines. A line costs what both players give up by following it."""
        leaves: list[Node] = []
        seen, tie_break = set(), count()
        lines = [(0.0, next(tie_break), self.root)]
        while lines and len(leaves) < LEAVES_A_BATCH:
            cost, _, node = heapq.heappop(lines)
            if node in seen or node.state.is_over:
                continue
            seen.add(node)
            if not node.children:
                leaves.append(node)
            for child in node.children:
                given_up = abs(node.value - child.value)
                heapq.heappush(lines, (cost + given_up + DEPTH_COST, next(tie_break), child))
        return leaves

    def back_up(self, node: Node, done: set[Node]) -> None:
        done.add(node)
        for child in node.children:
            if child.children and child not in done:
                self.back_up(child, done)
        best = max if node.state.player == 0 else min
        node.value = best([child.value for child in node.children])

    def best_action(self) -> Action:
        values = [child.value for child in self.root.children]
        return self.root.state.legal_actions()[values.index(self.root.value)]
