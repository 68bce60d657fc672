"""Swiss pairing: in each round, agents of about the same rating meet for the first time.

They meet in groups, in which all play all. An entry can take longer to load and compile than to
play a match, and in a group one loading serves several matches.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

Pairing = tuple[str, str]

GROUP = 4  # agents, so a round gives each of them three opponents
ROUNDS = 4
REACH = 0.25  # of the field: how far to look for an opponent who still needs a match


def pair_round(
    ranking: Sequence[str], number: int, so_far: Iterable[Pairing], taken: Iterable[Pairing]
) -> list[Pairing]:
    """Give the matches that round `number`, counted from 1, still lacks.

    `so_far` are those of this round and the earlier ones, and none in `taken` is played again.
    There are no byes: an agent that is left over, or has joined late, meets its neighbours in the
    ranking, who then play more than the rest.
    """
    played, met = Counter(itertools.chain(*so_far)), set(map(frozenset, taken))
    place, found = {name: index for index, name in enumerate(ranking)}, []

    def is_short(name: str) -> bool:
        return played[name] < number * (GROUP - 1)

    def cost(name: str, leader: str) -> float:
        return abs(place[name] - place[leader]) + (not is_short(name)) * REACH * len(ranking)

    # Working in from both ends leaves the awkward cases to the middle, where neighbours abound.
    for leader in sorted(ranking, key=lambda name: min(place[name], len(ranking) - place[name])):
        while is_short(leader):
            group = [leader]
            for name in sorted(ranking, key=lambda name: cost(name, leader)):
                is_new = name not in group and not any({name, other} in met for other in group)
                if is_new and len(group) < GROUP:
                    group.append(name)
            if len(group) == 1:  # it has met everyone
                break
            for pairing in itertools.combinations(group, 2):
                if any(map(is_short, pairing)):
                    found.append(pairing)
                    played.update(pairing)
                    met.add(frozenset(pairing))
    return found
