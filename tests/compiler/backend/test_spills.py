import random

from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.spills import Shuffle
from lab.compiler.backend.x86.moves import Slot


def test_copies_in_turn_do_what_the_moves_do_at_once():
    homes = [MachNode("I") for _ in range(3)]
    for number, home in enumerate(homes):
        home.slot = 8 * number
    places = {0: 0, 1: 1, 2: 2, 3: 3} | {home: Slot(home.slot) for home in homes}
    for seed in range(500):
        chance = random.Random(seed)
        targets = chance.sample(list(places), chance.randint(1, len(places)))
        sources = (
            chance.sample(targets, len(targets)) if seed % 2 else chance.choices(list(places), k=len(targets))
        )
        contents = {place: place for place in places.values()}
        expected = contents | {
            places[target]: places[source] for target, source in zip(targets, sources, strict=True)
        }
        moves = [("I", target, source) for target, source in zip(targets, sources, strict=True)]
        for copy in Shuffle(moves).copies():
            contents[copy.target] = contents[copy.source]
        assert contents.items() >= expected.items(), seed
