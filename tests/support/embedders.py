"""A quick stand-in for tests in which vectors do not matter, such as those that kill processes."""

from zlib import crc32

import numpy as np

from recallscope.errors import EmbedderError


class HashEmbedder:
    """A bag of hashed words. Set `failing` to make it raise."""

    def __init__(self, name="hashed-words", dimension=32):
        self.name, self.dimension, self.failing = name, dimension, False

    def queries(self, texts):
        if self.failing:
            raise EmbedderError("The embedder is down.")
        vectors = np.full((len(texts), self.dimension), 0.01, np.float32)
        for row, text in enumerate(texts):
            for word in text.lower().split():
                vectors[row, crc32((self.name + word).encode()) % self.dimension] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def passages(self, texts):
        return list(self.queries(texts)[:, None])

    def norms(self, texts):
        return np.ones(len(texts), np.float32)
