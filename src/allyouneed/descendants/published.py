"""Loads a published checkpoint into the package's layers.

A checkpoint is a folder in the format of the library transformers:
config.json, perhaps generation_config.json, and safetensors weights, either in
one file or in shards with an index. Pickled weights are never downloaded or
read, because loading a pickle can run its author's code.
"""

__all__ = ["from_pretrained"]

import importlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from ._base import Published

_SETTINGS_FILES = ["config.json", "generation_config.json"]
_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_WEIGHTS_FILES = [_WHOLE, _INDEX, "model-*-of-*.safetensors"]


def _folder(name: str | os.PathLike[str], files: list[str]) -> Path:
    """The folder of that name, or a copy of these files from the hub."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if not isinstance(name, str) or not re.fullmatch(r"\w[^/]*/?[^/]+", name):
        raise FileNotFoundError(f"There is no folder {str(name)!r}.")
    try:
        from huggingface_hub import snapshot_download
    except ImportError as error:
        raise ModuleNotFoundError(
            f"{name!r} is not a folder, and downloading it needs the extra "
            "`descendants`: pip install 'allyouneed[descendants]'"
        ) from error
    try:
        return Path(snapshot_download(name, allow_patterns=files))
    except Exception as error:  # the hub's errors have no other common base
        raise OSError(
            f"{name!r} is not a folder, and the Hugging Face hub did not "
            f"supply it. Check the name and the connection.\n{error}"
        ) from error


def _read_json(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no {path.name} in {path.parent}. Give a folder that "
            "transformers' save_pretrained has written."
        )
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error


def _read_tensors(folder: Path) -> dict[str, Tensor]:
    """Every tensor of a checkpoint, in one file or many, as float32."""
    if (folder / _WHOLE).exists():
        files = {_WHOLE}
    elif (folder / _INDEX).exists():
        shards = _read_json(folder / _INDEX).get("weight_map")
        files = set(
            map(str, shards.values() if isinstance(shards, dict) else ())
        )
        if not files or any(Path(file).name != file for file in files):
            raise ValueError(f"{folder / _INDEX} doesn't list the shards.")
    else:
        raise FileNotFoundError(
            f"There is no {_WHOLE} in {folder}. Pickled weights are never "
            "read: convert them with transformers' save_pretrained."
        )
    tensors = {}
    for file in sorted(files):
        try:
            shard = load_file(folder / file)
        except SafetensorError as error:
            raise ValueError(f"{folder / file} is damaged: {error}") from error
        for name, tensor in shard.items():
            # A copy, or the model would change whenever the file did.
            tensors[name] = tensor.to(torch.float32, copy=True)
    return tensors


# For each model_type, its module (imported when needed) and its class.
_FAMILIES = {
    "gpt2": ("gpt2", "GPT2"),
    "bert": ("bert", "Bert"),
    "distilbert": ("bert", "DistilBert"),
    "t5": ("t5", "T5"),
    "bart": ("bart", "Bart"),
    "vit": ("vit", "ViT"),
    "whisper": ("whisper", "Whisper"),
}


def _family(config: Mapping[str, Any]) -> type[Published]:
    kind = config.get("model_type")
    architecture = (config.get("architectures") or [None])[0]
    if kind not in _FAMILIES:
        raise ValueError(
            f"The architecture {architecture}, of model_type {kind!r}, is not "
            f"supported. The types that are: {', '.join(_FAMILIES)}."
        )
    module, name = _FAMILIES[kind]
    family: type[Published] = getattr(
        importlib.import_module(f"allyouneed.descendants.{module}"), name
    )
    if architecture not in family._architectures:
        raise ValueError(
            f"The architecture {architecture} is not supported. config.json "
            f"must list one of {', '.join(family._architectures)}."
        )
    return family


def from_pretrained(name: str | os.PathLike[str]) -> Any:
    """A published model, in float32 on the CPU and in evaluation mode.

    `name` is a folder that transformers has saved, or a name on the Hugging
    Face hub. The model takes transformers' inputs, and returns logits.
    """
    folder = _folder(name, _SETTINGS_FILES)
    config = _read_json(folder / "config.json")
    try:
        with torch.device("meta"):  # shapes alone: nothing is allocated
            model = _family(config)(config)
    except (TypeError, LookupError, ArithmeticError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(
            f"{folder}/config.json is damaged: {cause}"
        ) from error
    if (generation := folder / "generation_config.json").exists():
        model.generation_config = _read_json(generation)
    # The weights are downloaded last, so that a refused model costs little.
    model._fill(_read_tensors(_folder(name, _WEIGHTS_FILES)))
    return model.eval()
