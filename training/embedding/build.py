"""Rebuild shared/starsieve/data/embeddings.npz from public models and word lists. No corpus and no label is used.

Needs the `training` extra, and Tesseract with its languages (Debian: tesseract-ocr-all). See docs/embedding.md.

    python training/embedding/build.py /usr/share/tesseract-ocr/5/tessdata
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import packing
import sharing
import space
import vocabulary
import word_lists
from vocabulary import Word, fold

OUTPUT = Path(__file__).parents[2] / "shared/starsieve/data/embeddings.npz"
ROWS = 315_000
SURELY_ENGLISH = 30_000  # the commonest words of the English list take their frequency from it alone
HALF_WEIGHT_FREQUENCY = 3e-4  # of smooth inverse frequency weighting (Arora, Liang and Ma, 2017)


def is_native(in_english: float, anywhere: float) -> bool:
    """The English list was counted on the web, and has "und" and "Krebs" too. They are far commoner elsewhere."""
    return min(anywhere, 1e-3) < max((60 if in_english > 8e-6 else 12) * in_english, 1.5e-5)


def embed(
    pieces: dict[str, Word], listed: list[Word], cache: Path
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, int]:
    """The words, with their frequencies, vectors and translations, and how many English ones come first."""
    english = vocabulary.english()
    english_vectors = space.english_space(list(english), cache)
    native = np.array([is_native(share, pieces[word].frequency) for word, share in english.items()])
    common = [word for word, kept in zip(english, native[: space.ANCHORS], strict=False) if kept]
    words = [word for word, kept in zip(english, native, strict=True) if kept]
    frequencies = [
        english[word] if rank < SURELY_ENGLISH else pieces[word].frequency for rank, word in enumerate(words)
    ]
    anchors, taken, count = english_vectors[native][: len(common)], set(words), len(words)
    others = [word for key, word in pieces.items() if key not in taken]
    spellings = ([word.spelling for word in group] for group in (others, listed))
    foreign = space.foreign_space(*spellings, common, anchors, cache)
    translations = space.translate(foreign, anchors)
    foreign = space.pull(foreign, anchors, translations)
    # A word of the English list that seems foreign, but has no translation, is a name or jargon, such as "Magento".
    places = {fold(word.spelling): place for place, word in enumerate(others)}
    doubtful = [places[word] for word in english if word not in taken]
    doubts = 1 - translations.sureness[doubtful]
    foreign[doubtful] += doubts * (english_vectors[~native] - foreign[doubtful] / 2)
    return (
        words + [fold(word.spelling) for word in others + listed],
        np.array(frequencies + [word.frequency for word in others + listed]),
        np.vstack([english_vectors[native], foreign]),
        np.append(np.arange(count), translations.rows[:, 0]),
        count,
    )


def pack(
    output: Path, words: list[str], frequencies: np.ndarray, vectors: np.ndarray, translations: np.ndarray, english: int
) -> None:
    vectors = vectors * np.float32(HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + frequencies))[:, None]
    kept, rows = np.unique(sharing.owners(words, frequencies, vectors, translations, ROWS), return_inverse=True)
    shared, scales = sharing.blend(vectors, kept, rows, english)
    inflected = [words[english + i] for i in np.argsort(-frequencies[english:], kind="stable")]
    keys = sharing.with_stems({word: number for number, word in enumerate(words)}, inflected)
    numbers = list(keys.values())
    packing.write(output, list(keys), rows[numbers], scales[numbers], frequencies[kept], shared)
    print(f"{len(words):,} words, {len(keys):,} keys, {len(kept):,} rows, {output.stat().st_size:,} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tessdata", type=Path, help="the folder of Tesseract's languages")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "starsieve-teachers"))
    parser.add_argument("--output", type=Path, default=OUTPUT)
    options = parser.parse_args()
    pieces = vocabulary.vocabulary()
    pack(options.output, *embed(pieces, word_lists.listed_words(options.tessdata, pieces), options.cache))


if __name__ == "__main__":
    main()
