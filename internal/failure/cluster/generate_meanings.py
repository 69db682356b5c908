"""Write meanings.bin, a vector for each common English stem.

The vectors are distilled from sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0), through its ONNX export. The words
are the whole ones in its vocabulary and in that of GPT-2 (MIT), which has more of software and trade.

pip install huggingface_hub numpy onnxruntime snowballstemmer==2.2.0 tokenizers && python generate_meanings.py

The file is one line of sorted stems, and then each stem's 384 values at two bits each, lowest bits first.
"""

import re
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
import snowballstemmer
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 512


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row to length 1."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def whole_words(repository: str, prefix: str) -> set[str]:
    """Return the lower-case words of a vocabulary that marks a word's start with prefix."""
    tokens = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json")).get_vocab()
    return {token.removeprefix(prefix) for token in tokens if re.fullmatch(prefix + "[a-z]{2,}", token)}


def embed(words: set[str]) -> tuple[list[str], NDArray[np.float32]]:
    """Embed each word as a text by itself, and return the words in the order of the rows."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    tokens = {word: tokenizer.encode(word).ids for word in words}
    ordered = sorted(words, key=lambda word: (len(tokens[word]), word))
    rows = []
    for _, same_length in groupby((tokens[word] for word in ordered), len):
        texts = np.array(list(same_length))
        for ids in np.split(texts, range(BATCH, len(texts), BATCH)):
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            rows.append(model.run(None, inputs)[0].mean(axis=1))
    return ordered, unit(np.concatenate(rows))


def spread(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Take away what all words share, and damp the directions in which they vary most."""
    centred = vectors - vectors.mean(axis=0)
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    # The model normalises its layers, which leaves the last few directions empty.
    return unit(centred @ axes.T / np.sqrt(np.maximum(spreads, spreads[-5])) @ axes)


def pack(vectors: NDArray[np.float32]) -> bytes:
    """Round each value to one of four levels, a standard deviation apart."""
    levels = np.clip(np.floor(vectors / vectors.std()) + 2, 0, 3).reshape(-1, 4)
    return bytes((levels @ [1, 4, 16, 64]).astype(np.uint8))


def main() -> None:
    """Write the table beside this file."""
    words, vectors = embed(whole_words(MODEL, "") | whole_words("openai-community/gpt2", "Ġ"))
    stems, rows = np.unique(snowballstemmer.stemmer("english").stemWords(words), return_inverse=True)
    sums = np.zeros((len(stems), vectors.shape[1]), np.float32)
    np.add.at(sums, rows, vectors)
    Path(__file__).with_name("meanings.bin").write_bytes(" ".join(stems).encode() + b"\n" + pack(spread(unit(sums))))


if __name__ == "__main__":
    main()
