"""Public names for the accounts that a class list makes. They are drawn at random, and so tell nothing."""

import secrets
from collections.abc import Container

_QUALITIES = """
agile amber arctic autumn azure bold brave breezy bright brisk calm candid cheery clever coastal copper
coral cosmic crimson curious dapper daring deft eager early fabled fleet frosty gallant gentle gilded glad
golden grand hardy hazel honest indigo jade jolly keen kind lively loyal lucid lucky lunar mellow merry
mighty misty modest nimble noble patient plucky polar proud quick quiet rapid ready royal sage scarlet
serene sharp silver snowy solar spry steady stellar sunny swift tidy topaz trusty upbeat valiant velvet
violet vivid witty zesty
""".split()  # noqa: SIM905 (a list would take a line for each word)
_ANIMALS = """
albatross alpaca antelope avocet badger bison bittern bobcat caribou cheetah condor cormorant coyote crane
cricket curlew dolphin dove dragonfly eagle egret elk ermine falcon finch firefly flamingo fox gannet
gazelle gecko giraffe goshawk grebe hare hedgehog heron ibex ibis iguana impala jaguar kestrel koala lapwing
lark leopard linnet llama lynx magpie marlin marmot marten meerkat moose narwhal newt ocelot octopus orca
oriole oryx osprey otter owl panther pelican penguin petrel plover puffin puma quail quokka raven reindeer
robin salmon seal sparrow starling stork swan tapir tern tiger toucan turtle wombat wren zebra
""".split()  # noqa: SIM905 (a list would take a line for each word)
_SHORT_TRIES = 8


def draw_name(taken: Container[str], full_name: str) -> str:
    """Draws a name such as `brisk-otter`, or a longer one if need be. No word of it is in `full_name`."""
    tries, own = 0, full_name.casefold().split()
    while True:
        words = [
            *(secrets.choice(_QUALITIES) for _ in range(1 + tries // _SHORT_TRIES)),
            secrets.choice(_ANIMALS),
        ]
        if (name := "-".join(words)) not in taken and not any(word in own for word in words):
            return name
        tries += 1
