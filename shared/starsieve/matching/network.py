"""The scorer: small trained networks that all profiles share."""

import math
import os
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Floats, kernel, layer, step
from starsieve.matching.features import FEATURES
from starsieve.matching.layout import FIRST_UNITS, TRAITS

FORMAT = 2
SECOND_UNITS = 32


class Inputs(NamedTuple):
    """A share of a first layer. The last row of this and of every other matrix is its bias."""

    bounds: Floats  # inputs are held to the range that training saw
    first: Floats


class Network(NamedTuple):
    """Two layers of rectified units over a profile's traits."""

    traits: Inputs
    second: Floats
    last: Floats


class Model(NamedTuple):
    features: Inputs  # a candidate's, which join the traits in the first layer of `relevance`
    relevance: Network  # the logit that the candidate is relevant
    breadth: Network  # the logit that the topic is a broad one

    def arrays(self) -> list[Floats]:
        networks = (self.relevance, self.breadth)
        return [*self.features, *(part for each in networks for part in (*each.traits, each.second, each.last))]

    def digest(self) -> str:
        return blake2b(b"".join(array.tobytes() for array in self.arrays()), digest_size=8).hexdigest()

    def save(self, path: Path) -> None:
        np.savez_compressed(path, *self.arrays(), format=FORMAT)


NETWORK_SHAPES = [(2, TRAITS), (TRAITS + 1, FIRST_UNITS), (FIRST_UNITS + 1, SECOND_UNITS), (SECOND_UNITS + 1, 1)]
SHAPES = [(2, FEATURES), (FEATURES + 1, FIRST_UNITS), *2 * NETWORK_SHAPES]


def model_of(arrays: list[Floats]) -> Model:
    """The inverse of `Model.arrays`."""
    if [array.shape for array in arrays] != SHAPES:
        raise ValueError("its networks have the wrong shapes")
    parts = [np.ascontiguousarray(array, np.float32) for array in arrays]
    networks = [Network(Inputs(*parts[at : at + 2]), *parts[at + 2 : at + 4]) for at in (2, 6)]
    return Model(Inputs(*parts[:2]), *networks)


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    named = path or os.environ.get("STARSIEVE_MODEL")
    return _read(Path(named)) if named else _shipped()


@cache
def _shipped() -> Model:
    return _read(Path(str(files("starsieve") / "data" / "model.npz")))


def _read(path: Path) -> Model:
    try:
        with np.load(path) as arrays:
            if arrays["format"] != FORMAT:
                raise ValueError(f"it has format {arrays['format']}, and this version reads {FORMAT}: train it again")
            return model_of([arrays[f"arr_{number}"] for number in range(len(SHAPES))])
    except (OSError, ValueError, KeyError, BadZipFile) as error:
        raise UnreadableState(f"cannot read the model {path}: {error}") from error


def new_units() -> Floats:
    """Scratch: a row for each layer, and one for the inputs."""
    return np.zeros((3, max(FIRST_UNITS, FEATURES, TRAITS)), np.float32)


@kernel
def project(inputs: Inputs, values: Floats, units: Floats) -> None:
    """Into the first row of `units`. Each unit sums its inputs in order, so every processor gives the same bits."""
    held, low, high = units[2][: len(values)], inputs.bounds[0], inputs.bounds[1]
    for i in range(len(values)):
        held[i] = min(max(values[i], low[i]), high[i])
    layer(held, inputs.first, units[0], FIRST_UNITS)


@kernel
def finish(network: Network, units: Floats) -> float:
    first, second = units[0][:FIRST_UNITS], units[1]
    for i in range(FIRST_UNITS):
        first[i] = max(first[i], np.float32(0))
    layer(first, network.second, second, SECOND_UNITS)
    total = network.last[SECOND_UNITS, 0]
    for i in range(SECOND_UNITS):
        total += max(second[i], np.float32(0)) * network.last[i, 0]
    return total  # type: ignore[no-any-return]


def predict(network: Network, traits: Floats, units: Floats) -> float:
    project(network.traits, traits, units)
    return finish(network, units)


@step
def probability(inputs: Inputs, relevance: Network, context: Floats, features: Floats, units: Floats) -> float:
    """`context` is the profile's traits, already projected."""
    project(inputs, features, units)
    for i in range(FIRST_UNITS):
        units[0, i] += context[i]
    return 1 / (1 + math.exp(-finish(relevance, units)))
