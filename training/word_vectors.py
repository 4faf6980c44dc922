"""Rebuild shared/starsieve/data/word_vectors.npz from the sentence model all-MiniLM-L6-v2 (Apache-2.0).

Each English word of the model's vocabulary is embedded alone. Words with one stem are averaged, and the vectors are
cut to their principal components and rounded to bytes. No corpus is used. Needs the `training` extra.

    python training/word_vectors.py
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from starsieve.text.bags import Lexicon, terms_of
from starsieve.text.stop_words import STOP_WORDS
from starsieve.text.word_vectors import DIMENSIONS, FORMAT

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
OUTPUT = Path(__file__).parent.parent / "shared/starsieve/data/word_vectors.npz"


def embed(words: list[str], vocabulary: dict[str, int]) -> np.ndarray:
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    ids = np.array([[vocabulary["[CLS]"], vocabulary[word], vocabulary["[SEP]"]] for word in words])
    vectors = []
    for batch in np.array_split(ids, len(ids) // 512):
        inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": np.zeros_like(batch)}
        vectors.append(session.run(None, inputs)[0].mean(axis=1))
    return np.vstack(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    output = parser.parse_args().output
    tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())
    vocabulary = tokenizer["model"]["vocab"]  # numbered from common to rare
    words = [word for word in sorted(vocabulary, key=vocabulary.get) if word.isascii() and word.isalpha()]
    words = [word for word in words if len(word) > 1 and word not in STOP_WORDS]
    embedded = embed(words, vocabulary)

    forms = defaultdict(list)
    for number, stem in enumerate(Lexicon().stems(words)):
        forms[stem].append(number)
    vectors = np.array(
        [np.average(embedded[rows], axis=0, weights=1 / (np.array(rows) + 100)) for rows in forms.values()]
    )
    vectors -= vectors.mean(axis=0)
    _, spread, axes = np.linalg.svd(vectors, full_matrices=False)
    # Half-way whitening: the first components mostly tell a word's kind, and would drown its subject.
    vectors = vectors @ axes[:DIMENSIONS].T / np.sqrt(spread[:DIMENSIONS])
    rounded = np.clip(np.round(vectors * 8 / vectors.std()), -127, 127).astype(np.int8)
    np.savez_compressed(output, format=FORMAT, terms=terms_of(list(forms)).astype(np.uint32), vectors=rounded)


if __name__ == "__main__":
    main()
