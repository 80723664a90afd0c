"""Give each group of linked rows one of k clusters, so that groups which are apart differ. This is graph colouring."""

import numpy as np

from covey.constraints.links import Links
from covey.errors import CoveyError
from covey.progress import checkpoint

_MOST_DEAD_ENDS = 5000


class NotFound(CoveyError):
    """The search gave up. A colouring may still exist."""


class Impossible(CoveyError):
    """No colouring exists."""


class Colouring:
    def __init__(self, links: Links, k: int) -> None:
        self.k = k
        self.rivals: list[list[int]] = [[] for _ in range(links.n_groups)]
        for a, b in links.apart.tolist():
            self.rivals[a].append(b)
            self.rivals[b].append(a)
        self.parts = _connected(self.rivals)

    def any(self) -> np.ndarray:
        """Whether one exists depends on the links alone, never on the order of rows or on a seed."""
        colours = np.zeros(len(self.rivals), int)
        for part in self.parts:
            self._search(part, colours)
        return colours

    def cheap(self, costs: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """A colouring of low cost, where `costs` is groups by clusters. `valid` is any colouring."""
        colours = costs.argmin(axis=1)
        wishes, regrets = colours.tolist(), np.diff(np.sort(costs, axis=1)[:, :2], axis=1).sum(axis=1)
        for part in self.parts:
            if any(wishes[group] == wishes[rival] for group in part for rival in self.rivals[group]):
                if not self._fill_greedily(sorted(part, key=lambda group: -regrets[group]), costs, colours):
                    colours[part] = valid[part]
                self._improve(part, costs, colours)
        return colours

    def _fill_greedily(self, groups: list[int], costs: np.ndarray, colours: np.ndarray) -> bool:
        colours[groups] = -1
        for group in groups:
            taken = set(colours[self.rivals[group]].tolist())
            colours[group] = next((colour for colour in costs[group].argsort() if colour not in taken), -1)
            if colours[group] < 0:
                return False
        return True

    def _improve(self, part: list[int], costs: np.ndarray, colours: np.ndarray) -> None:
        """Swap two colours along a chain of rivals, which keeps the colouring valid, while that lowers the cost."""
        for _ in range(3):
            before = colours[part]
            for group in part:
                old = colours[group]
                for new in costs[group].argsort()[: (costs[group] < costs[group, old]).sum()]:
                    chain = _reachable(self.rivals, group, (colours == old) | (colours == new))
                    swapped = old + new - colours[chain]
                    if costs[chain, swapped].sum() < costs[chain, colours[chain]].sum():
                        colours[chain] = swapped
                        break
            if (colours[part] == before).all():
                return

    def _search(self, part: list[int], colours: np.ndarray) -> None:
        """Backtracking, most hemmed-in group first (DSATUR)."""
        colours[part] = -1
        blocked = np.zeros((len(self.rivals), self.k), int)
        urgency = np.full(len(self.rivals), -np.inf)
        urgency[part] = [len(self.rivals[group]) / len(self.rivals) for group in part]
        trail: list[tuple[int, list[int]]] = []
        dead_ends = 0

        def paint(group: int, colour: int) -> None:
            rivals = self.rivals[group]
            for each, change in ((colours[group], -1), (colour, 1)):
                if each >= 0:
                    urgency[rivals] += change * (blocked[rivals, each] == (change < 0))
                    blocked[rivals, each] += change
            colours[group] = colour

        while len(trail) < len(part):
            group = int(np.where(colours < 0, urgency, -np.inf).argmax())
            usable = min(self.k, colours[part].max() + 2)  # colours not yet used are all alike
            trail.append((group, np.flatnonzero(blocked[group, :usable] == 0).tolist()[::-1]))
            while not trail[-1][1]:
                paint(trail.pop()[0], -1)
                checkpoint()
                if not trail:
                    raise Impossible(f"These links need {self.k + 1} or more clusters. Raise k, or remove a link.")
                dead_ends = dead_ends + 1
                if dead_ends > _MOST_DEAD_ENDS:
                    raise NotFound(
                        f"Covey found no way to keep these links with {self.k} clusters, though one may exist. "
                        "Raise k, or remove a link."
                    )
            paint(trail[-1][0], trail[-1][1].pop())


def least_k(links: Links) -> int:
    """The fewest clusters for which a colouring is found."""
    for k in range(1, links.n_groups + 1):
        try:
            Colouring(links, k).any()
            return k
        except Impossible, NotFound:
            continue
    return 1


def _reachable(rivals: list[list[int]], start: int, allowed: np.ndarray | None = None) -> list[int]:
    found, seen = [start], {start}
    for group in found:
        for rival in rivals[group]:
            if rival not in seen and (allowed is None or allowed[rival]):
                seen.add(rival)
                found.append(rival)
    return found


def _connected(rivals: list[list[int]]) -> list[list[int]]:
    parts: list[list[int]] = []
    seen: set[int] = set()
    for group, others in enumerate(rivals):
        if others and group not in seen:
            parts.append(_reachable(rivals, group))
            seen.update(parts[-1])
    return parts
