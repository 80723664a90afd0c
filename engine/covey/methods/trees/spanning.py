"""The minimum spanning tree, for single linkage and HDBSCAN. An edge is its two points and its length."""

import numpy as np

from covey.kernels.boruvka import find_exits, summarise_nodes
from covey.kernels.disjoint_set import components
from covey.kernels.hierarchy import grow_spanning_tree
from covey.kernels.lanes import LANES
from covey.kernels.tiles import to_tiles
from covey.kernels.tree import Tree, build_tree
from covey.methods.trees.merges import STEP
from covey.progress import report
from covey.threads import parallel_map

_CELLS_PER_REPORT = 50_000_000
_TASKS = 8  # each keeps its own best edges, so more would search more
_MOST_COLUMNS_FOR_A_TREE = 8  # in more, a k-d tree rules out too little, unless core distances bound the search


def spanning_edges(points: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """No edge is shorter than the core distance of either end."""
    if points.shape[1] <= _MOST_COLUMNS_FOR_A_TREE or cores.any():
        return by_boruvka(points, cores)
    return by_prim(points, cores)


def by_prim(points: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """It measures every pair once."""
    count, tiles = len(points), to_tiles(points)
    slots, edges = np.full((4, len(tiles) * LANES), np.inf), np.empty((count - 1, 4))
    slots[0, :count], slots[1, :count] = np.arange(count), cores**2
    steps = max(1, _CELLS_PER_REPORT // points.size)
    for first in range(0, count - 1, steps):
        report(STEP, 1 - (1 - first / count) ** 2)
        grow_spanning_tree(points, tiles, slots, edges, first, min(first + steps, count - 1))
    return np.column_stack([edges[:, :2], np.sqrt(edges[:, 2])])


def by_boruvka(points: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """In each round, every set of connected points takes its shortest edge to another."""
    tree, count = build_tree(points), len(points)
    squared_cores = cores[tree.rows].astype(float) ** 2
    sets, floors, edges = np.arange(count), squared_cores.copy(), [np.empty((0, 3))]
    while sets.any():
        set_count = int(sets.max()) + 1
        report(STEP, 1 - np.log(set_count) / np.log(count))
        reaches, ends = _exits(tree, sets, squared_cores, floors)
        # The exits form one loop in each merged set, of equally long edges. Dropping one of them leaves a tree.
        targets = sets[ends[:, 1]]
        merged = components(set_count, np.column_stack([np.arange(set_count), targets]))
        roots, new_sets = np.unique(merged, return_inverse=True)
        is_kept = np.ones(set_count, bool)
        is_kept[_on_the_loop(targets, roots)] = False
        edges.append(np.column_stack([tree.rows[ends[is_kept]], np.sqrt(reaches[is_kept])]))
        sets = new_sets[sets]
    return np.vstack(edges)


def _exits(tree: Tree, sets: np.ndarray, cores: np.ndarray, floors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By set: the squared length and the two ends of its shortest edge to another."""
    by_node = np.empty(len(tree.nodes), np.int64), np.empty(len(tree.nodes))
    summarise_nodes(tree.nodes, sets, cores, *by_node)
    size, set_count = -(-len(sets) // (_TASKS * LANES)) * LANES, sets.max() + 1
    starts = range(0, len(sets), size)
    reaches, ends = np.full((len(starts), set_count), np.inf), np.empty((len(starts), set_count, 2), np.int64)

    def search(task: int) -> None:
        stop = min(starts[task] + size, len(sets))
        find_exits(tree, (sets, cores, floors), by_node, starts[task], stop, reaches[task], ends[task])

    parallel_map(search, range(len(starts)))
    best = reaches.argmin(axis=0), np.arange(set_count)
    return reaches[best], ends[best]


def _on_the_loop(targets: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where each start is after more steps along `targets` than there are items."""
    for _ in range(len(targets).bit_length()):
        targets = targets[targets]
    return targets[starts]
