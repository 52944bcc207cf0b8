def random_game(rng, state):
    states, actions = [state], []
    while not states[-1].is_over:
        assert len(states) < 1000, "The game does not end."
        actions.append(rng.choice(states[-1].legal_actions()))
        states.append(states[-1].apply(actions[-1]))
    return states, actions
