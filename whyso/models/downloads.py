"""How a model gets onto the machine: it is downloaded once, and converted once."""

import hashlib
import json
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from whyso.errors import ModelError, WhysoError
from whyso.models.damage import damaged_downloads, is_as_recorded, record_checksums
from whyso.progress import Reporter
from whyso.settings import PINNED_REVISIONS, expand_home

# Weights come only as safetensors: the other formats are pickles.
_MODEL_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "model*.safetensors", "*.jinja", "*.txt", "*.model"],
    "ignore_patterns": ["*/*"],
}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@contextmanager
def loading(name: str, converted: Path | None = None) -> Iterator[None]:
    """Keeps transformers' load reports off the screen, and words a failure in one line."""
    if "transformers" in sys.modules:  # It is slow to import, and most models run without it.
        from transformers.utils import logging as transformers_logging

        transformers_logging.set_verbosity(logging.ERROR)
        transformers_logging.disable_progress_bar()
    try:
        yield
    except WhysoError:
        raise
    except Exception as error:  # loaders raise errors of every type
        advice = f"; delete {converted}, and whyso will make it again" if converted else ""
        raise ModelError(f"{name} could not be loaded: {first_line(error)}{advice}") from error


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:300]


def model_folder(name: str, reporter: Reporter) -> Path:
    """A model's files: a folder as given, or the hub's copy, downloaded after saying its size.

    A model that is not pinned is taken at the revision on disk, or else at the hub's newest.
    Damaged files in the hub's copy are downloaded again.
    """
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if expand_home(name).is_dir():
        return expand_home(name)
    revision = PINNED_REVISIONS.get(name)
    try:
        if cached := _cached(name, revision):
            return _repaired(name, cached, reporter)
        with disable_progress_bars():
            files = snapshot_download(name, revision=revision, dry_run=True, **_MODEL_FILES)
        size = sum(file.file_size for file in files if file.will_download)
        reporter.say(f"Downloading {name} from Hugging Face, once: {size / 1e6:,.0f} MB.")
        folder = Path(snapshot_download(name, revision=revision, **_MODEL_FILES))
        return _repaired(name, folder, reporter, thorough=True)
    except ModelError:
        raise
    except Exception as error:  # the hub's client raises errors of several libraries
        raise ModelError(
            f"{name} is not a folder and could not be downloaded ({first_line(error)}); "
            "check the name and the network"
        ) from error


def prepared_folder(
    cache: Path, name: str, recipe: str, build: Callable[[Path], None], reporter: Reporter
) -> Path:
    """A model converted for this machine, which is there whole or not at all.

    `build` writes it, once for each revision of the model and each `recipe`: any text that changes
    when the way of converting does. A copy that was damaged since is made again.
    """
    identity = repr((name, _revision(name, reporter), recipe))
    digest = hashlib.sha256(identity.encode()).hexdigest()[:12]
    folder = cache / "models" / f"{Path(name).name}-{digest}"
    try:
        if not is_as_recorded(folder):
            _prepare(folder, name, build, reporter)
    except OSError as error:
        raise ModelError(
            f"{name} could not be kept in {cache} ({error.strerror or error}); "
            "set WHYSO_CACHE to a folder that can be written, and has room"
        ) from error
    return folder


def save_int8(model: Any, base: Path, folder: Path) -> None:
    """Writes a loaded transformers model, whose files are in `base`, as a CTranslate2 one."""
    from ctranslate2.converters import TransformersConverter

    class Loaded(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: Any, **__: Any) -> Any:
            return model

    Loaded(str(base)).convert(str(folder), quantization="int8")


def _prepare(folder: Path, name: str, build: Callable[[Path], None], reporter: Reporter) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if is_as_recorded(folder):  # Another process has just made it.
            return
        if folder.exists():
            reporter.say(f"The converted copy of {name} is damaged, so it is made again.")
            shutil.rmtree(folder)
        partial = Path(f"{folder}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        build(partial)
        record_checksums(partial)
        partial.rename(folder)


def _revision(name: str, reporter: Reporter) -> str:
    """Changes whenever the files that `model_folder` gives for this name do."""
    own = expand_home(name)
    if own.is_dir():
        files = sorted([*own.glob("*.safetensors"), *own.glob("*.json")])
        return repr([(str(file.resolve()), file.stat().st_mtime_ns) for file in files])
    # The hub's client names a model's folder after its commit.
    return PINNED_REVISIONS.get(name) or model_folder(name, reporter).name


def _repaired(name: str, folder: Path, reporter: Reporter, *, thorough: bool = False) -> Path:
    from huggingface_hub import snapshot_download

    damaged = damaged_downloads(folder, thorough=thorough)
    if not damaged:
        return folder
    reporter.say(f"Downloading the damaged files of {name} again: {', '.join(damaged)}.")
    try:
        snapshot_download(name, revision=folder.name, allow_patterns=damaged, force_download=True)
    except Exception as error:  # the hub's client raises errors of several libraries
        raise ModelError(
            f"{name} is damaged, and could not be downloaded again ({first_line(error)}); "
            "check the network"
        ) from error
    if damaged_downloads(folder, thorough=True):
        raise ModelError(f"{name} was damaged when downloaded again too; check the proxy or mirror")
    return folder


def _cached(name: str, revision: str | None) -> Path | None:
    """The hub's copy if all of it is on disk, found without the network."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        # Older models have vocab.json and merges.txt in place of tokenizer.json. This call fails
        # if the model is known to have a tokenizer.json, and the download stopped before it.
        found = snapshot_download(
            name, revision=revision, local_files_only=True, allow_patterns="tokenizer.json"
        )
    except LocalEntryNotFoundError:
        return None
    folder = Path(found)
    present = {file.name for file in folder.iterdir() if file.exists()}
    index = folder / "model.safetensors.index.json"
    try:
        shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else None
    except ValueError:
        return None
    needed = {"config.json", "tokenizer_config.json", *(shards or ["model.safetensors"])}
    has_vocabulary = "tokenizer.json" in present or {"vocab.json", "merges.txt"} <= present
    return folder if needed <= present and has_vocabulary else None
