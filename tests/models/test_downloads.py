"""Which revision of a model is used, when it is downloaded, and when it is converted again."""

import hashlib
import os
import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from helpers import Listener, saved
from safetensors.numpy import save

from whyso import settings
from whyso.errors import ModelError
from whyso.miner.card import SHIPPED, PaperRecipe, Recipe, read_card
from whyso.models.downloads import model_folder, prepared_folder
from whyso.progress import Reporter
from whyso.settings import EMBEDDER, PINNED_REVISIONS

OLD, NEW = "a" * 40, "b" * 40
WITHOUT_VOCABULARY = ["config.json", "tokenizer_config.json", "model.safetensors"]
WHOLE = [*WITHOUT_VOCABULARY, "tokenizer.json"]
OLD_STYLE = [*WITHOUT_VOCABULARY, "vocab.json", "merges.txt"]
WEIGHTS = save({"weight": np.ones(8, np.float32)})


class Hub:
    """The real client reads a cache on disk. What it would ask of the network is recorded."""

    def __init__(self, cache):
        self.cache, self.asked, self.listener = cache, [], Listener()
        self._read_cache = huggingface_hub.snapshot_download

    def keep(self, name, revision, files=WHOLE, *, as_newest=True):
        model = self.cache / f"models--{name.replace('/', '--')}"
        for file in files:
            self.write(model / "snapshots" / revision / file)
        if as_newest:
            saved(model / "refs" / "main", revision)
        return model / "snapshots" / revision

    def write(self, file):
        """As the client does: a link to a file that is named after its checksum."""
        content = WEIGHTS if file.suffix == ".safetensors" else f'["{file.name}"]'.encode()
        checksum = hashlib.sha1(b"blob %d\0%b" % (len(content), content))
        checksum = hashlib.sha256(content) if content is WEIGHTS else checksum
        blob = saved(file.parents[2] / "blobs" / checksum.hexdigest(), "")
        blob.write_bytes(content)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.symlink_to(blob)

    def snapshot_download(self, name, *, revision, dry_run=False, **options):
        if options.get("local_files_only"):
            return self._read_cache(name, revision=revision, cache_dir=self.cache, **options)
        self.asked.append(revision)
        if dry_run:
            return [SimpleNamespace(file_size=3_400_000_000, will_download=True)]
        self.said_before_downloading = list(self.listener.said)
        files = options["allow_patterns"] if options.get("force_download") else WHOLE
        return self.keep(name, revision or NEW, files, as_newest=not revision)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path.resolve() / "hub")
    monkeypatch.setattr(huggingface_hub, "snapshot_download", hub.snapshot_download)
    return hub


@pytest.fixture
def converts(tmp_path):
    """Asks for a converted model, and says whether it had to be made."""

    def ask(name):
        built = []

        def build(folder):
            built.append(saved(folder / "model.bin", "weights"))

        folder = prepared_folder(tmp_path / "cache", name, "int8", build, Reporter())
        assert (folder / "model.bin").exists()
        return bool(built)

    return ask


def test_every_default_model_is_pinned():
    shipped, recipe, paper = read_card(SHIPPED).recipe, Recipe(), PaperRecipe()
    defaults = {settings.SMALL_MODEL, EMBEDDER, settings.RERANKER, settings.ENTAILMENT_MODEL}
    defaults |= {shipped.base, shipped.embedder, recipe.base, recipe.embedder}
    assert defaults | {paper.base, paper.pair_base} <= PINNED_REVISIONS.keys()


def test_a_download_says_its_size_first(hub):
    assert model_folder("someone/model", hub.listener).name == NEW
    assert "3,400 MB" in hub.said_before_downloading[0]


def test_a_pinned_model_is_downloaded_once_at_its_revision_whatever_else_is_on_disk(hub):
    pin = PINNED_REVISIONS[EMBEDDER]
    hub.keep(EMBEDDER, NEW)
    assert [model_folder(EMBEDDER, Reporter()).name for _ in range(2)] == [pin, pin]
    assert hub.asked == [pin, pin]  # its size, then its files


@pytest.mark.parametrize("files", [WHOLE, OLD_STYLE])
@pytest.mark.parametrize("name", ["deepset/roberta-base-squad2", "someone/model"])
def test_a_model_on_disk_is_used_without_asking_the_hub(hub, name, files):
    kept = hub.keep(name, PINNED_REVISIONS.get(name, OLD), files)
    assert (model_folder(name, Reporter()), hub.asked) == (kept, [])


@pytest.mark.parametrize("missing", OLD_STYLE)
def test_a_model_that_lacks_a_file_is_downloaded(hub, missing):
    hub.keep("someone/model", OLD, set(OLD_STYLE) - {missing})
    assert model_folder("someone/model", Reporter()).name == NEW


DAMAGES = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[:-2],
    "changed": lambda content: content[:-3] + b"X" + content[-2:],
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_file_is_downloaded_again(hub, name, damage, monkeypatch):
    monkeypatch.setattr("whyso.models.damage._ALWAYS_COMPARED_UP_TO", 50)
    file = hub.keep("someone/model", OLD) / name
    whole = file.read_bytes()
    file.write_bytes(DAMAGES[damage](whole))
    assert model_folder("someone/model", hub.listener) == file.parent
    assert (file.read_bytes(), hub.asked) == (whole, [OLD]) and name in hub.listener.said[0]


def test_a_damaged_file_that_cannot_be_replaced_is_one_error(hub):
    weights = hub.keep("someone/model", OLD) / "model.safetensors"
    weights.unlink()
    weights.write_bytes(WEIGHTS[:-1])  # A cache without links has no checksums.
    hub.write = lambda file: None
    with pytest.raises(ModelError, match="damaged when downloaded again"):
        model_folder("someone/model", Reporter())


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", ["model.bin", "checksums.json"])
def test_a_damaged_converted_copy_is_made_again(converts, tmp_path, name, damage):
    converts(EMBEDDER)
    [file] = tmp_path.glob(f"cache/models/*/{name}")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert [converts(EMBEDDER), converts(EMBEDDER)] == [True, False]


def test_a_copy_without_its_checksums_is_made_again(converts, tmp_path):
    converts(EMBEDDER)
    next(tmp_path.glob("cache/models/*/checksums.json")).unlink()
    assert converts(EMBEDDER)


def test_a_cache_that_cannot_be_written_is_named(converts, tmp_path):
    saved(tmp_path / "cache", "a file")
    with pytest.raises(ModelError, match="WHYSO_CACHE"):
        converts(EMBEDDER)


def test_a_model_is_converted_again_when_its_pin_moves(hub, converts, monkeypatch):
    assert converts(EMBEDDER)
    hub.keep(EMBEDDER, NEW)
    assert not converts(EMBEDDER)
    monkeypatch.setitem(PINNED_REVISIONS, EMBEDDER, NEW)
    assert converts(EMBEDDER)


def test_a_pinned_model_that_is_converted_needs_its_download_no_more(hub, converts):
    hub.keep(EMBEDDER, PINNED_REVISIONS[EMBEDDER])
    converts(EMBEDDER)
    shutil.rmtree(hub.cache)
    assert (converts(EMBEDDER), hub.asked) == (False, [])


def test_a_named_model_is_converted_again_when_the_revision_on_disk_changes(hub, converts):
    hub.keep("someone/model", OLD)
    assert [converts("someone/model"), converts("someone/model")] == [True, False]
    hub.keep("someone/model", NEW)
    assert (converts("someone/model"), hub.asked) == (True, [])


@pytest.mark.parametrize("changed", ["model.safetensors", "config.json"])
def test_a_folder_is_converted_again_when_its_files_change(converts, tmp_path, changed):
    folder = tmp_path / "own"
    for file in WHOLE:
        saved(folder / file, "{}")
    assert [converts(str(folder)), converts(str(folder))] == [True, False]
    os.utime(folder / changed, (0, 0))
    assert converts(str(folder))
