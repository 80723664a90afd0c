"""A few small networks, stored as plain numbers and fitted on generated data by benchmarks/train_auto.py."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("scorer.json")
_HUMILITY = 1.5  # real tables are less like the generated ones than those are like each other


def forward(net: list[np.ndarray], inputs: np.ndarray) -> list[np.ndarray]:
    """The output of each layer. `net` alternates weights and biases."""
    layers = [inputs]
    for weights, biases in zip(net[:-2:2], net[1:-2:2], strict=True):
        layers.append(np.maximum(layers[-1] @ weights + biases, 0))
    return [*layers, layers[-1] @ net[-2] + net[-1]]


def standardised(features: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return ((features - mean) / spread).clip(-5, 5)


@cache
def _stored(is_flat: bool) -> tuple[list[str], np.ndarray, np.ndarray, list[list[np.ndarray]]]:
    stored = json.loads(WEIGHTS.read_text())["flat" if is_flat else "table"]
    nets = [list(map(np.array, net)) for net in stored["nets"]]
    return stored["features"], np.array(stored["mean"]), np.array(stored["spread"]), nets


def log_odds(features: Mapping[str, np.ndarray], is_flat: bool) -> np.ndarray:
    """That each candidate is the right one. Valleys decide in a picture, and agreement in a table."""
    names, mean, spread, nets = _stored(is_flat)
    if odd := features.keys() ^ set(names):
        raise RuntimeError(f"The scorer was fitted on other features: {sorted(odd)}. Run benchmarks/train_auto.py.")
    inputs = standardised(np.column_stack([features[name] for name in names]), mean, spread)
    scores = np.mean([forward(net, inputs)[-1][:, 0] for net in nets], axis=0)
    return scores if is_flat else scores / _HUMILITY
