"""The three files of a model folder, which the manual describes.

They hold only data. A pickle runs the functions that it names, and breaks
when a class is renamed.
"""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from ..architectures import Model, build_model, find_architecture
from ..tokenizer import Tokenizer
from .shapes import shapes_only
from .writing import write_atomically

FORMAT_VERSION = 1


def write_folder(
    folder: Path,
    model: Model,
    tokenizer: Tokenizer,
    settings: dict[str, Any],
    dtype: torch.dtype,
) -> None:
    config = {
        "format_version": FORMAT_VERSION,
        "architecture": find_architecture(model.config).name,
        "model": dataclasses.asdict(model.config),
        **settings,
    }
    weights = {k: v.to("cpu", dtype) for k, v in model.state_dict().items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in [
        ("tokenizer.model", bytes(tokenizer)),
        ("model.safetensors", safetensors.torch.save(weights)),
        # Last, so that a new folder which has it is complete.
        ("config.json", f"{json.dumps(config, indent=2)}\n".encode()),
    ]:
        write_atomically(folder / name, data)


@contextmanager
def blaming(path: Path) -> Iterator[Path]:
    """Turn whatever goes wrong with a saved file into one message."""
    remedy = "Restore it from a copy, or train again into a new folder."
    try:
        yield path
    except FileNotFoundError as error:
        raise FileNotFoundError(f"{path} is missing. {remedy}") from error
    except KeyError as error:
        raise ValueError(f"{path} lacks {error}. {remedy}") from error
    except (ValueError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0].rstrip(". ")
        raise ValueError(f"{path} is damaged ({cause}). {remedy}") from error


def check_format(path: Path, version: Any) -> None:
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version!r}, but this allyouneed "
            f"reads version {FORMAT_VERSION}. Upgrade the package."
        )


def read_config(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise FileNotFoundError(
            f"There is no model folder {folder}. Name a folder that "
            "training wrote."
        )
    with blaming(folder / "config.json") as path:
        config: dict[str, Any] = json.loads(path.read_bytes())
        version, name = config["format_version"], str(config["architecture"])
    check_format(path, version)
    find_architecture(name)
    return config


def read_model(folder: Path, config: dict[str, Any]) -> Model:
    with blaming(folder / "model.safetensors") as path:
        weights = safetensors.torch.load(path.read_bytes())
    with blaming(folder / "config.json"):
        shape = find_architecture(config["architecture"]).config(
            **config["model"]
        )
        if shape.encoder_layers + shape.decoder_layers > len(weights):
            raise ValueError("it has more layers than there are weights")
        with shapes_only():  # or a slip in a size could ask for a terabyte
            model = build_model(shape)
    with blaming(path):
        needed = {k: v.shape for k, v in model.state_dict().items()}
        present = {k: v.shape for k, v in weights.items()}
        for name in sorted(needed | present):
            if needed.get(name) != present.get(name):
                raise ValueError(f"{name} doesn't fit config.json")
            weights[name] = weights[name].float()
            if not weights[name].isfinite().all():
                raise ValueError(f"{name} is not finite")
    model.load_state_dict(weights, assign=True)
    return model


def read_tokenizer(folder: Path, vocab_size: int) -> Tokenizer:
    with blaming(folder / "tokenizer.model") as path:
        tokenizer = Tokenizer(path.read_bytes())
        if len(tokenizer) != vocab_size:
            raise ValueError(
                f"it has {len(tokenizer)} tokens, the model {vocab_size}"
            )
    return tokenizer
