"""DeBERTa's attention for short windows: the same weights and results, with less work.

transformers scores every token against all 512 relative positions and then gathers the few that
it needs. A window of n tokens has 2n - 1 distances, and they can be read off as a view.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import (
    DisentangledSelfAttention,
    make_log_bucket_position,
)


def speed_up_attention(model: nn.Module) -> None:
    """Other encoders, and DeBERTas of another layout, are left as they are."""
    for module in model.modules():
        if (
            type(module) is DisentangledSelfAttention
            and module.relative_attention
            and module.share_att_key
            and module.position_buckets > 0
            and set(module.pos_att_type) == {"c2p", "p2c"}
        ):
            module.__class__ = _WindowAttention


class _WindowAttention(DisentangledSelfAttention):
    def forward(  # type: ignore[override]
        self, hidden: Tensor, attention_mask: Tensor, *_: Any, rel_embeddings: Tensor, **__: Any
    ) -> tuple[Tensor, None]:
        batch, length, _width = hidden.shape
        heads, size = self.num_attention_heads, self.attention_head_size
        scale = (3 * size) ** -0.5

        def by_head(rows: Tensor) -> Tensor:
            return rows.reshape(-1, heads, size).transpose(0, 1).contiguous()

        distances = torch.arange(length - 1, -length, -1, device=hidden.device)
        buckets = make_log_bucket_position(
            distances, self.position_buckets, self.max_relative_positions
        )
        rows = (buckets.long() + self.pos_ebd_size).clamp(0, 2 * self.pos_ebd_size - 1)
        positions = rel_embeddings[rows]
        query = by_head(self.query_proj(hidden)) * scale
        key, value = by_head(self.key_proj(hidden)), by_head(self.value_proj(hidden))
        to_position = query @ by_head(self.key_proj(positions)).mT
        from_position = key @ (by_head(self.query_proj(positions.flip(0))) * scale).mT
        shape = (heads * batch, length, size)
        bias = _skewed(to_position, length) + _skewed(from_position, length).mT
        scores = torch.baddbmm(bias, query.view(shape), key.view(shape).mT)
        padding = ~attention_mask[:, :, :1].bool().transpose(0, 1)
        scores = scores.view(heads, batch, length, length) + padding * -1e4
        context = scores.softmax(-1).to(value.dtype) @ value.view(heads, batch, length, size)
        return context.permute(1, 2, 0, 3).reshape(batch, length, heads * size), None


def _skewed(by_distance: Tensor, length: int) -> Tensor:
    """Scores of each token against each distance, as scores against each other token."""
    flat = by_distance.reshape(-1, length * (2 * length - 1))
    rows = flat[:, length - 1 : length - 1 + length * (2 * length - 2)]
    return rows.view(-1, length, 2 * length - 2)[:, :, :length]
