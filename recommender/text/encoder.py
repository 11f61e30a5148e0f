"""Turning text into vectors that lie close together when the meanings do."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from recommender.engine.arrays import Floats

NETWORK_FILE, TOKENIZER_FILE = "model.onnx", "tokenizer.json"
# The length that sentence models are trained on. A blurb has made its point by then.
MOST_TOKENS = 128
# More than those tokens can hold, so that a huge text costs no more than a long one.
MOST_CHARACTERS = 2000
# A model of one language has some 30,000 to 50,000 tokens, and one of many has far more.
MULTILINGUAL_VOCABULARY = 100_000


class UnusableModel(Exception):
    """The message tells the operator why."""


class Encoder:
    """A sentence model: the mean of its tokens' vectors, scaled to length 1."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        # The other cores are left to the site.
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE).compile()
            self._network = onnxruntime.InferenceSession(
                folder / NETWORK_FILE, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [each.name for each in self._network.get_inputs()]
            (self.width,) = self._encode_one("A book.").shape
        except Exception as error:
            # Neither library has a base class for its errors.
            raise UnusableModel(
                f"Its files are damaged, or not a sentence model: {error}"
            ) from error
        self.is_multilingual = self._tokenizer.get_vocab_size() > MULTILINGUAL_VOCABULARY

    def encode(self, texts: Sequence[str]) -> Floats:
        """A row for each of one or more texts."""
        # One at a time: a quantised network's answer for a text depends on the rest of its batch.
        return np.stack([self._encode_one(text) for text in texts])

    def _encode_one(self, text: str) -> Floats:
        tokens = self._tokenizer.encode(
            text[:MOST_CHARACTERS], padding=None, truncation=Truncation(max_length=MOST_TOKENS)
        )
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {name: np.array([known[name]], np.int64) for name in self._inputs}
        vector: Floats = self._network.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)
