"""Texts as unit vectors, for choosing examples and for servers without embeddings."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.rows import words_of

Vectors = NDArray[np.float64]
SIZE = 2048


def unit(vectors: ArrayLike) -> Vectors:
    matrix = np.asarray(vectors, dtype=np.float64)
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12))


def first_best(values: NDArray[np.float64]) -> int:
    """Processors round differently, so a plain argmax would break ties differently on each."""
    return int(np.argmax(values >= values.max() - 1e-9))


def word_vectors(texts: Sequence[str]) -> Vectors:
    """Hashed TF-IDF of words, their stems and their pairs."""
    counts = np.zeros((len(texts), SIZE))
    for vector, text in zip(counts, texts, strict=True):
        words = words_of(text[:2000]).split()
        for term in (*words, *(word[:5] + "-" for word in words), *map(" ".join, pairwise(words))):
            vector[zlib.crc32(term.encode()) % SIZE] += 1
    rarity = np.log((1 + len(texts)) / (1 + np.count_nonzero(counts, axis=0))) + 1
    return unit(np.log1p(counts) * rarity)
