"""The default miner in torch, which is how it is trained. whyso/miner/default.py runs it."""

from collections.abc import Iterator
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from transformers import AutoModel

from whyso.miner.card import Recipe
from whyso.miner.encoder import POOLED_LAYERS, pooled_layers
from whyso.miner.features import SENTENCE_FEATURES
from whyso.miner.heads import OUTCOMES, PAIR_WIDTH, TOPIC_WIDTH, WIDTH, Heads, Relation, Role
from whyso.miner.pairs import PAIR_FEATURES
from whyso.miner.windows import Window, open_tokenizer
from whyso.models.checkpoints import read_config
from whyso.models.deberta_attention import speed_up_attention
from whyso.models.devices import mixed_precision
from whyso.models.downloads import loading, model_folder
from whyso.progress import Reporter

WINDOWS_AT_ONCE = 8


class Network(nn.Module):
    """An encoder with a LoRA adapter, and several heads whose predictions are averaged."""

    def __init__(self, recipe: Recipe, reporter: Reporter) -> None:
        super().__init__()
        base, embedder = (model_folder(name, reporter) for name in (recipe.base, recipe.embedder))
        with loading(recipe.base):
            self.encoder = TunedEncoder(base, recipe.rank)
        # The first heads guide the encoder's training, so they see nothing but the encoder.
        widths = [0] + [read_config(embedder)["hidden_size"]] * (recipe.heads - 1)
        self.heads = nn.ModuleList(TorchHeads(self.encoder.width, width) for width in widths)

    def all_heads(self) -> list["TorchHeads"]:
        return [heads for heads in self.heads if isinstance(heads, TorchHeads)]


class TunedEncoder(nn.Module):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__()
        self.tokenizer = open_tokenizer(base)
        self.model = AutoModel.from_pretrained(base, dtype=torch.float32, use_safetensors=True)
        self.model.requires_grad_(False).eval()
        speed_up_attention(self.model)
        self._layers: int = self.model.config.num_hidden_layers
        self.width: int = POOLED_LAYERS * self.model.config.hidden_size
        self._add_adapter(rank)

    def _add_adapter(self, rank: int) -> None:
        """LoRA on the upper two thirds of the layers, which spares their backward pass below."""
        upper = "|".join(map(str, range(self._layers // 3, self._layers)))
        linear = [name for name, part in self.model.named_modules() if isinstance(part, nn.Linear)]
        kinds = "|".join(sorted({name.rpartition(".")[2] for name in linear}))
        targets = rf".*layers?\.({upper})\..*\.({kinds})"
        config = LoraConfig(r=rank, lora_alpha=rank, target_modules=targets)
        self.model = get_peft_model(self.model, config).eval()

    def forward(self, windows: list[Window]) -> Tensor:
        """One row a sentence, as `SentenceEncoder` gives it."""
        return torch.cat(list(self._pooled(windows)))

    def _pooled(self, windows: list[Window]) -> Iterator[Tensor]:
        device = self.model.device
        for offset in range(0, len(windows), WINDOWS_AT_ONCE):
            batch = windows[offset : offset + WINDOWS_AT_ONCE]
            rows = [torch.tensor(window.tokens) for window in batch]
            tokens = nn.utils.rnn.pad_sequence(rows, batch_first=True)
            length = tokens.shape[1]
            mask = torch.arange(length) < torch.tensor([len(row) for row in rows])[:, None]
            spans = [(row, *span) for row, w in enumerate(batch) for span in w.sentences]
            pooling = torch.zeros(len(spans), len(batch), length)
            for index, (row, start, end) in enumerate(spans):
                pooling[index, row, start:end] = 1 / max(end - start, 1)
            with mixed_precision(device):
                states = self.model(
                    input_ids=tokens.to(device),
                    attention_mask=mask.long().to(device),
                    output_hidden_states=True,
                ).hidden_states
            thirds = pooled_layers(self._layers)
            weights = pooling.flatten(1).to(device)
            means = [weights @ states[layer].flatten(0, 1).float() for layer in thirds]
            yield torch.cat([nn.functional.layer_norm(m, m.shape[1:]) for m in means], dim=1)


class TorchHeads(nn.Module, Heads[Tensor]):
    xp = torch

    def __init__(self, encoded: int, meaning: int = 0) -> None:
        super().__init__()
        self.encoded, self.meaning, width = encoded, meaning, encoded + meaning
        self.likeness = nn.Linear(4, PAIR_WIDTH) if meaning else None
        self.dropout = nn.Dropout(0.2)
        self.words = nn.Linear(width, WIDTH)
        self.features = nn.Linear(SENTENCE_FEATURES, WIDTH)
        self.context = nn.GRU(WIDTH, WIDTH // 2, bidirectional=True)
        self.sentence = nn.Linear(2 * WIDTH, len(Role) + len(OUTCOMES))
        self.topic = nn.Linear(width, TOPIC_WIDTH)
        self.sides = nn.Linear(2 * WIDTH, 2 * PAIR_WIDTH + 2 * TOPIC_WIDTH)
        self.between = nn.Linear(PAIR_FEATURES + 2 * TOPIC_WIDTH + 1, PAIR_WIDTH)
        self.pair = nn.ModuleDict(  # These are the layers' names in every miner's file.
            {
                "1": nn.Linear(PAIR_WIDTH, PAIR_WIDTH // 2),
                "3": nn.Linear(PAIR_WIDTH // 2, len(Relation)),
            }
        )

    def linear(self, name: str, rows: Tensor) -> Tensor:
        outputs: Tensor = self.get_submodule(name)(rows)
        return outputs

    def in_context(self, rows: Tensor) -> Tensor:
        states: Tensor = self.context(rows)[0]
        return states

    def gelu(self, values: Tensor) -> Tensor:
        return nn.functional.gelu(values)

    def dropped(self, values: Tensor) -> Tensor:
        kept: Tensor = self.dropout(values)
        return kept

    def rows(self, table: Tensor, indexes: Tensor) -> Tensor:
        return table.index_select(0, indexes)  # Its gradient is much quicker than a subscript's.
