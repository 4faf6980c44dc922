"""One space for all languages: English words span it, and the others are mapped and then drawn into it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from teachers import encode, look_up

from starsieve.text.embedding_table import DIMENSIONS

MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
LARGER = "paraphrase-multilingual-mpnet-base-v2"  # knows best what belongs under a broad name such as "Sports"
TECHNICAL = "all-MiniLM-L6-v2"
TRANSLATOR = "LaBSE"  # knows translations far better than subjects

ANCHORS = 25_000  # the commonest English words: every map is fitted on them, and they are the possible translations
FOR_THE_LARGER = 60_000  # its view of the rarer words is predicted, which is much faster and about as good
WHITENING = 0.5  # more suits narrow topics, and less suits broad ones
TRANSLATIONS = 5


class Translations(NamedTuple):
    rows: np.ndarray  # of the best few anchors for each word
    cosines: np.ndarray

    @property
    def sureness(self) -> np.ndarray:
        """A column, from 0 to 1."""
        return np.clip(3 * (self.cosines[:, :1] - 0.45), 0, 1)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def standardise(vectors: np.ndarray) -> np.ndarray:
    """In place. The rows keep their relative lengths: a teacher gives a longer vector to a word that says more."""
    vectors -= vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors).mean())
    return vectors


def ridge(inputs: np.ndarray, targets: np.ndarray, penalty: float = 0.1) -> np.ndarray:
    gram = inputs.T @ inputs
    gram[np.diag_indices_from(gram)] += penalty * gram.diagonal().mean()
    return np.linalg.solve(gram, inputs.T @ targets)


def english_space(words: list[str], cache: Path) -> np.ndarray:
    """The principal components of three teachers' vectors, side by side. `words` go from common to rare."""
    small = np.hstack(
        [0.7 * standardise(encode(MULTILINGUAL, words, cache)), standardise(encode(TECHNICAL, words, cache))]
    )
    known = 0.8 * standardise(encode(LARGER, words[:FOR_THE_LARGER], cache))
    predicted = small[FOR_THE_LARGER:] @ ridge(small[:FOR_THE_LARGER], known, 0.02)
    joint = np.hstack([small, np.vstack([known, predicted])])
    variances, axes = np.linalg.eigh(joint[:ANCHORS].T @ joint[:ANCHORS])
    return standardise(joint @ (axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** (WHITENING / 2)))


def mapped(vectors: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """A teacher's vectors in the English space. The first are those of the anchors, and are left out of the result."""
    standardise(vectors)
    return vectors[len(anchors) :] @ ridge(vectors[: len(anchors)], anchors)


def foreign_space(
    pieces: list[str], listed: list[str], english: list[str], anchors: np.ndarray, cache: Path
) -> np.ndarray:
    """For the models' own `pieces` the translator's input embeddings do almost as well as running it."""
    translator = np.vstack(
        [
            mapped(look_up(TRANSLATOR, english + pieces), anchors),
            mapped(encode(TRANSLATOR, english + listed, cache), anchors),
        ]
    )
    return 0.6 * mapped(encode(MULTILINGUAL, english + pieces + listed, cache), anchors) + 0.7 * translator


def translate(vectors: np.ndarray, anchors: np.ndarray) -> Translations:
    words, targets = (torch.from_numpy(unit(side)).bfloat16() for side in (vectors, anchors))
    cosines, rows = zip(*((batch @ targets.T).topk(TRANSLATIONS) for batch in words.split(128)), strict=True)
    return Translations(torch.cat(rows).numpy(), torch.cat(cosines).float().numpy())


def pull(vectors: np.ndarray, anchors: np.ndarray, translations: Translations) -> np.ndarray:
    """Move each word towards its translations, the further the surer they are."""
    shares = np.exp(15 * translations.cosines)
    shares *= translations.sureness / shares.sum(axis=1, keepdims=True)
    return (vectors + sum(shares[:, [i]] * anchors[translations.rows[:, i]] for i in range(TRANSLATIONS))) * 0.7
