"""Converts a Llama-shaped model from safetensors to GGUF, holding one tensor in memory at a time."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  # Importing it gives numpy bfloat16.
import numpy as np
from gguf import GGMLQuantizationType as Precision
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from safetensors import safe_open

from core.errors import ProviderError

# llama.cpp's name for how each kind of model splits text before byte-pair encoding.
SPLITTERS = {"llama": "smollm", "smollm3": "llama-bpe"}
ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Tensor:
    shard: Path
    key: str
    shape: tuple[int, ...]

    @property
    def precision(self) -> Precision:
        if len(self.shape) == 1:
            return Precision.F32
        # These two decide every token, and suffer most from four bits.
        return Precision.Q8_0 if self.key.startswith(("model.embed_tokens", "lm_head")) else Precision.Q4_0

    def encode(self, config: dict[str, Any]) -> NDArray[Any]:
        with safe_open(self.shard, "np") as shard:
            values = shard.get_tensor(self.key)
        if self.key.endswith(("q_proj.weight", "k_proj.weight")):
            # Rotary pairs are half a head apart in safetensors, and adjacent in GGUF.
            halves = np.arange(len(values)).reshape(-1, 2, _head_size(config) // 2)
            values = values[halves.transpose(0, 2, 1).ravel()]
        parts = [values] if values.ndim == 1 else np.split(values, range(ROWS_AT_ONCE, len(values), ROWS_AT_ONCE))
        return np.concatenate([gguf.quantize(part.astype(np.float32), self.precision) for part in parts])


def read_config(folder: Path) -> dict[str, Any]:
    """The model's settings. Needs no weights, so a model that would come out wrong is refused before its download."""
    config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    splitter = json.loads((folder / "tokenizer.json").read_bytes()).get("pre_tokenizer") or {}
    steps = [step["type"] for step in splitter.get("pretokenizers", [])]
    known = (config.get("model_type"), steps) in [
        ("llama", ["Digits", "ByteLevel"]),
        ("smollm3", ["Split", "ByteLevel"]),
    ]
    if not known or config.get("rope_scaling") or "rope_theta" not in config:
        raise ProviderError(
            "Only models built like SmolLM2 or SmolLM3 can be converted from safetensors. "
            "Name a repository that has this model as GGUF files instead."
        )
    return config


def convert(folder: Path, target: Path) -> None:
    config = read_config(folder)
    tensors = _list_tensors(folder)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(target, config["model_type"])
    try:
        _describe_shape(writer, config)
        _describe_vocabulary(writer, folder, config["vocab_size"])
        # The file lists every tensor before the first one's data.
        for tensor in tensors:
            block, block_bytes = gguf.GGML_QUANT_SIZES[tensor.precision]
            size = math.prod(tensor.shape) // block * block_bytes
            name = names[tensor.key.removesuffix(".weight")] + ".weight"
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, tensor.precision)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in track(tensors, "Converting", console=Console(stderr=True)):
            writer.write_tensor_data(tensor.encode(config))
    finally:
        writer.close()


def _list_tensors(folder: Path) -> list[Tensor]:
    tensors = []
    for path in sorted(folder.glob("model*.safetensors")):
        with safe_open(path, "np") as shard:
            tensors += [Tensor(path, key, tuple(shard.get_slice(key).get_shape())) for key in shard.offset_keys()]
    return tensors


def _head_size(config: dict[str, Any]) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def _describe_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    texts, kinds = [f"[PAD{index}]" for index in range(size)], [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        texts[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        texts[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(SPLITTERS[writer.arch])
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    extras = gguf.SpecialVocab(folder, load_merges=True)
    extras.add_special_token["bos"] = False  # The chat template opens the prompt.
    extras.add_to_gguf(writer, quiet=True)
