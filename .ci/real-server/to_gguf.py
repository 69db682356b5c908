"""Download a SmolLM2 model and write it as the GGUF file that llama.cpp serves.

Usage: to_gguf.py MODEL OUTPUT
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download


def main(model: str, output: str) -> None:
    """Convert one model of the Llama architecture with a byte-level vocabulary."""
    folder = Path(snapshot_download(model, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

    writer = gguf.GGUFWriter(output, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        # A bfloat16 is the top half of a float32.
        bits = np.frombuffer(stored["data"], np.uint16).astype(np.uint32) << 16
        weights = bits.view(np.float32).reshape(stored["shape"])
        # llama.cpp rotates neighbouring dimensions of a head, where the model rotates its halves.
        if groups := {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2]):
            weights = weights.reshape(groups, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        precision = np.float32 if weights.ndim == 1 else np.float16
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(precision))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
