"""How a model gets onto the machine: it is downloaded once, and converted once."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from whyso.errors import ModelError, WhysoError
from whyso.progress import Reporter

# Weights come only as safetensors: the other formats are pickles.
_MODEL_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "model*.safetensors", "*.jinja", "*.txt", "*.model"],
    "ignore_patterns": ["*/*"],
}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keeps transformers' load reports off the screen, and words a failure in one line."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity(logging.ERROR)
    transformers_logging.disable_progress_bar()
    try:
        yield
    except WhysoError:
        raise
    except Exception as error:  # loaders raise errors of every type
        raise ModelError(f"{name} could not be loaded: {first_line(error)}") from error


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:300]


def model_folder(name: str, reporter: Reporter) -> Path:
    """A model's files: a folder as given, or the hub's copy, downloaded after saying its size."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    try:
        if cached := _cached(name):
            return cached
        with disable_progress_bars():
            files = snapshot_download(name, dry_run=True, **_MODEL_FILES)
        size = sum(file.file_size for file in files if file.will_download)
        reporter.say(f"Downloading {name} from Hugging Face, once: {size / 1e6:,.0f} MB.")
        return Path(snapshot_download(name, **_MODEL_FILES))
    except Exception as error:  # the hub's client raises errors of several libraries
        raise ModelError(
            f"{name} is not a folder and could not be downloaded ({first_line(error)}); "
            "check the name and the network"
        ) from error


def prepared_folder(cache: Path, name: str, recipe: str, build: Callable[[Path], None]) -> Path:
    """A model converted for this machine: built once, and there whole or not at all."""
    source = Path(name).expanduser()
    stamps = [(str(f), f.stat().st_mtime_ns) for f in sorted(source.glob("*.safetensors"))]
    digest = hashlib.sha256(repr((name, recipe, stamps)).encode()).hexdigest()[:12]
    folder = cache / "models" / f"{source.name}-{digest}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                partial = Path(f"{folder}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                build(partial)
                partial.rename(folder)
    return folder


def save_int8(model: Any, base: Path, folder: Path) -> None:
    """Writes a loaded transformers model, whose files are in `base`, as a CTranslate2 one."""
    from ctranslate2.converters import TransformersConverter

    class Loaded(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: Any, **__: Any) -> Any:
            return model

    Loaded(str(base)).convert(str(folder), quantization="int8")


def _cached(name: str) -> Path | None:
    """The hub's copy if all of it is on disk, found without the network."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else None
    needed = {"tokenizer.json", "tokenizer_config.json", *(shards or ["model.safetensors"])}
    return folder if all((folder / file).exists() for file in needed) else None
