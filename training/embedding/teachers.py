"""The sentence encoders from which the table learns. Each is given one word at a time."""

from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from scipy.sparse import csr_array
from transformers import AutoModel, AutoTokenizer

TOKENS_AT_ONCE = 1024


def encode(model: str, texts: list[str], cache: Path) -> np.ndarray:
    """The vector of each text, not scaled to unit length. Only texts that the cache folder lacks are encoded."""
    folder = cache / model
    folder.mkdir(parents=True, exist_ok=True)
    parts = [dict(np.load(path)) for path in sorted(folder.glob("*.npz"))]
    known = [text for part in parts for text in part["texts"].tolist()]
    if missing := sorted(set(texts).difference(known)):
        parts.append({"texts": np.array(missing), "vectors": _run(model, missing)})
        np.savez(folder / f"{len(known):08}.npz", **parts[-1])
    rows = {text: row for row, text in enumerate(known + missing)}
    return np.vstack([part["vectors"] for part in parts])[[rows[text] for text in texts]].astype(np.float32)


@torch.inference_mode()
def _run(model: str, texts: list[str]) -> np.ndarray:
    encoder = AutoModel.from_pretrained(
        f"sentence-transformers/{model}", dtype=torch.bfloat16, attn_implementation="eager"
    )
    ids = AutoTokenizer.from_pretrained(f"sentence-transformers/{model}")(texts)["input_ids"]
    vectors = np.empty((len(texts), encoder.config.hidden_size), np.float16)
    by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
    for length, group in groupby(by_length, key=lambda row: len(ids[row])):  # so that no batch needs padding
        rows = list(group)
        for batch in np.array_split(rows, 1 + len(rows) * length // TOKENS_AT_ONCE):
            output = encoder(torch.tensor([ids[row] for row in batch]))
            pooled = output.pooler_output if model == "LaBSE" else output.last_hidden_state.float().mean(dim=1)
            vectors[batch] = pooled.float().numpy()
    return vectors


def look_up(model: str, texts: list[str]) -> np.ndarray:
    """The mean of the input embeddings of each text's pieces. It costs nothing, as the encoder does not run."""
    name = f"sentence-transformers/{model}"
    inputs = safe_open(hf_hub_download(name, "model.safetensors"), "np").get_tensor("embeddings.word_embeddings.weight")
    ids = AutoTokenizer.from_pretrained(name)(texts, add_special_tokens=False)["input_ids"]
    lengths = np.array([len(pieces) for pieces in ids])
    shares = np.repeat(1 / np.maximum(lengths, 1), lengths).astype(np.float32)
    pieces = csr_array(
        (shares, np.concatenate(ids).astype(int), np.append(0, lengths.cumsum())), (len(ids), len(inputs))
    )
    return pieces @ inputs
