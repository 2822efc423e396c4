"""From texts to vectors. A model names its encoder, so a challenger may bring another."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from accounts.core.errors import Refused
from scoring.core.neural.sentences import PREFIX, encode_sentences
from scoring.core.tone.lexicon import split_words

BUCKETS = 1 << 18


def hash_words(texts: Sequence[str]) -> csr_array:
    """Words and pairs of words by the hashing trick, so that a model holds none of them."""
    rows = [
        sorted(
            {crc32(term.encode()) % BUCKETS for term in (*words, *map(" ".join, pairwise(words)))}
        )
        for words in map(split_words, texts)
    ]
    sizes = np.array([len(row) for row in rows], int)
    values = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes)
    places = np.fromiter(chain.from_iterable(rows), np.int32)
    return csr_array((values, places, np.r_[0, sizes.cumsum()]), (len(rows), BUCKETS))


ENCODERS: dict[str, Callable[[Sequence[str]], csr_array | np.ndarray]] = {"words": hash_words}
"""Each gives a row for every text, of length about 1 and with at most BUCKETS columns. Vectors are
kept on disk under the encoder's name, so one that changes needs a new name."""


def encode_texts(encoder: str, texts: Sequence[str]) -> csr_array:
    is_pretrained = encoder.startswith(PREFIX)
    if encoder not in ENCODERS and not is_pretrained:
        raise Refused(f"The model reads text with “{encoder}”, which this installation lacks.")
    found = encode_sentences(encoder, texts) if is_pretrained else ENCODERS[encoder](texts)
    vectors = csr_array(found, dtype=np.float32)
    vectors.resize((len(texts), BUCKETS))
    return vectors
