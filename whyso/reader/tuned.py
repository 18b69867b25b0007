"""What the reader's two networks share: a tuned encoder, its tokenizer and its head."""

from pathlib import Path

from tokenizers import Tokenizer

from whyso.lazy import built_once
from whyso.models.checkpoints import Array, read_trained
from whyso.models.downloads import loading
from whyso.models.runtime import Encoder
from whyso.progress import Reporter
from whyso.reader.windows import open_tokenizer
from whyso.settings import Device


class TunedNetwork:
    def __init__(
        self,
        base: str,
        weights: Path,
        cache: Path,
        reporter: Reporter,
        device: Device | None = None,
    ) -> None:
        self._weights = weights
        self._encoder = Encoder(base, cache, reporter, device, weights)

    @built_once
    def _loaded(self) -> tuple[Tokenizer, dict[str, Array]]:
        with loading(self._encoder.name):
            return open_tokenizer(self._encoder.folder), read_trained(self._weights, "head.")
