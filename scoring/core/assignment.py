"""Who gets which call: the owner, then whoever has room, then the pool."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence


def assign_calls(
    owners: Sequence[int | None],
    capacities: Mapping[int, float],
    sharers: Sequence[int],
    loads: Mapping[int, int],
) -> list[int | None]:
    """A person, or None for the pool, for each call. Calls come most important first.

    `owners` has each call's owner, if that is someone here. People missing from `capacities`
    have no limit. `sharers` take calls that are not their own; `loads` is what people have already.
    """
    load = Counter(loads)

    def has_room(person: int) -> bool:
        return load[person] < capacities.get(person, math.inf)

    given: list[int | None] = [None] * len(owners)
    for place, owner in enumerate(owners):
        if owner is not None and has_room(owner):
            given[place] = owner
            load[owner] += 1
    for place in [place for place, person in enumerate(given) if person is None]:
        if free := [person for person in sharers if has_room(person)]:
            given[place] = lightest = min(free, key=load.__getitem__)
            load[lightest] += 1
    return given
