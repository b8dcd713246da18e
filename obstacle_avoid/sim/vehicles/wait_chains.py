"""Lines of cars in which each waits for the next."""

from __future__ import annotations


def chain_from(start: str, end: str, waits_for: dict[str, set[str]]) -> list[str]:
    """The shortest line of cars in which each waits for the next, without `end`. Empty if there is none."""
    chains, seen = [[start]], {start}
    for chain in chains:
        if end in (others := waits_for.get(chain[-1], set())):
            return chain
        chains += [[*chain, other] for other in sorted(others - seen)]
        seen |= others
    return []
