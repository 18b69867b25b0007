"""Reads a thread in windows, the title first, and gives each sentence a vector."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from whyso.miner.discussion import Discussion
from whyso.models.deberta_attention import speed_up_attention
from whyso.models.devices import mixed_precision
from whyso.records import Span
from whyso.text.words import without_urls

WINDOW = 176
TITLE_TOKENS = 24
SENTENCE_TOKENS = 80
WINDOWS_AT_ONCE = 8
POOLED_LAYERS = 3


@dataclass
class Window:
    tokens: list[int]
    sentences: list[Span] = field(default_factory=list)


class Encoder(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        tokenizer = AutoTokenizer.from_pretrained(base)
        self._first, self._separator = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._tokenizer: Tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a comment is text
        self._tokenizer.enable_truncation(SENTENCE_TOKENS)
        self.model = AutoModel.from_pretrained(base, dtype=torch.float32, use_safetensors=True)
        self.model.requires_grad_(False).eval()
        speed_up_attention(self.model)
        self._layers: int = self.model.config.num_hidden_layers
        self.width: int = POOLED_LAYERS * self.model.config.hidden_size

    def add_adapter(self, rank: int) -> None:
        """LoRA on the upper two thirds of the layers, which spares their backward pass below."""
        upper = "|".join(map(str, range(self._layers // 3, self._layers)))
        linear = [name for name, part in self.model.named_modules() if isinstance(part, nn.Linear)]
        kinds = "|".join(sorted({name.rpartition(".")[2] for name in linear}))
        targets = rf".*layers?\.({upper})\..*\.({kinds})"
        config = LoraConfig(r=rank, lora_alpha=rank, target_modules=targets)
        self.model = get_peft_model(self.model, config).eval()

    def merge_adapter(self) -> None:
        if isinstance(self.model, PeftModel):
            self.model = self.model.merge_and_unload()

    def windows(self, discussion: Discussion) -> list[Window]:
        """Windows of about equal length, so that little of a batch is padding."""
        texts = [without_urls(sentence.quote.text) for sentence in discussion.sentences]
        title, opener, other, *bodies = (
            encoding.ids
            for encoding in self._tokenizer.encode_batch(
                [discussion.thread.title, "Author:", "Reply:", *texts], add_special_tokens=False
            )
        )
        head = [self._first, *title[:TITLE_TOKENS]]
        speakers = [
            [self._separator, *(opener if s.post.author == discussion.opener else other)]
            for s in discussion.sentences
        ]

        def packed(limit: int) -> list[Window]:
            windows: list[Window] = []
            for sentence, speaker, body in zip(discussion.sentences, speakers, bodies, strict=True):
                lead = speaker if sentence.index_in_post == 0 else []
                if not windows or len(windows[-1].tokens) + len(lead) + len(body) >= limit:
                    windows.append(Window(list(head)))
                    lead = speaker
                window = windows[-1]
                start = len(window.tokens) + len(lead)
                window.tokens += lead + body
                window.sentences.append((start, start + len(body)))
            for window in windows:
                window.tokens.append(self._separator)
            return windows

        tighter = (packed(limit) for limit in range(WINDOW, WINDOW // 2, -8))
        return min(tighter, key=lambda w: len(w) * max((len(x.tokens) for x in w), default=0))

    def forward(self, windows: list[Window]) -> Tensor:
        """One row a sentence: its mean token at a third, two thirds and the top of the model."""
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
            thirds = [self._layers * k // POOLED_LAYERS for k in range(1, POOLED_LAYERS + 1)]
            weights = pooling.flatten(1).to(device)
            means = [weights @ states[layer].flatten(0, 1).float() for layer in thirds]
            yield torch.cat([nn.functional.layer_norm(m, m.shape[1:]) for m in means], dim=1)
