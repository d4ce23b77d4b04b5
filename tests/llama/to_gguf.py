"""Converts a SmolLM2 model from the Hugging Face hub to a 16-bit GGUF file. Usage: to_gguf.py NAME OUT.gguf"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (it teaches NumPy bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, stored in load_file(folder / "model.safetensors").items():
        weights = stored.astype(np.float16 if stored.ndim == 2 else np.float32)
        if heads := rotated.get(name.split(".")[-2]):  # llama.cpp interleaves the halves that RoPE turns.
            weights = weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)


def convert(name, target):
    folder = Path(snapshot_download(name, allow_patterns=["config.json", "*token*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
