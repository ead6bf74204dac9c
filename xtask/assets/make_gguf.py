"""Fetch Hugging Face's SmolLM2-135M-Instruct and save it in llama.cpp's format, at the path given."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, in which the weights are stored)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def describe_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    setters = {
        "hidden_size": out.add_embedding_length,
        "intermediate_size": out.add_feed_forward_length,
        "max_position_embeddings": out.add_context_length,
        "num_attention_heads": out.add_head_count,
        "num_hidden_layers": out.add_block_count,
        "num_key_value_heads": out.add_head_count_kv,
        "rms_norm_eps": out.add_layer_norm_rms_eps,
        "rope_theta": out.add_rope_freq_base,
    }
    for key, setter in setters.items():
        setter(config[key])


def describe_tokenizer(out: gguf.GGUFWriter, folder: Path) -> None:
    spec = json.loads((folder / "tokenizer.json").read_text())
    by_id = {number: text for text, number in spec["model"]["vocab"].items()}
    types = [gguf.TokenType.NORMAL] * len(by_id)
    for token in spec["added_tokens"]:
        types[token["id"]] = gguf.TokenType.CONTROL
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list([by_id[number] for number in range(len(by_id))])
    out.add_token_types(types)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def pair_rotary_rows(weights: np.ndarray, head_size: int) -> np.ndarray:
    """Hugging Face rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    heads = np.arange(0, len(weights), head_size)
    return weights[np.add.outer(heads, within_head).ravel()]


def convert(destination: str) -> None:
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    out = gguf.GGUFWriter(destination, "llama")
    describe_shape(out, config)
    describe_tokenizer(out, folder)

    renames = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in load_file(folder / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = pair_rotary_rows(weights, head_size)
        precision = np.float32 if weights.ndim == 1 else np.float16
        out.add_tensor(renames[name.removesuffix(".weight")] + ".weight", weights.astype(np.float32).astype(precision))

    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    convert(sys.argv[1])
