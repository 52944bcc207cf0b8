from bots.api import Bot

SAMPLES = 2
HORIZON = 12


class Sampler(Bot):
    game = "multistacks"

    def choose(self, state):
        options = state.legal_actions()
        if len(options) == 1:
            return options[0]
        totals = [0.0] * len(options)
        for _ in range(SAMPLES):
            world = state.sample(self.rng)
            for i, option in enumerate(options):
                totals[i] += self.finish(world.apply(option))
        return options[totals.index(min(totals))]

    def finish(self, world):
        turns = 0
        while not world.is_over and turns < HORIZON:
            legal = world.legal_actions()
            good = [x for x in legal if x.kind == "play"] or [x for x in legal if x.kind != "give"] or legal
            world = world.apply(self.rng.choice(good))
            turns += 1
        penalty = 30 if world.is_over and not world.won else 0
        return world.cards_left + world.pile_size + penalty + 2 * len(world.tops)
