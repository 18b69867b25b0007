"""SmoothQuant for Llama models. Without it, SmolLM2 writes garbage in int8.

A few input channels of its linear layers are thousands of times the rest, and rounding to int8
erases the others. Scaling a channel down where it is made, and up in the weights that read it,
leaves the model's function unchanged.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer

from whyso.agents.prompts import CALIBRATION_CHAT


@torch.no_grad()
def smoothed_model(base: Path) -> Any:
    """Only one layer is in float32 at a time, which halves the memory that this takes."""
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.bfloat16, use_safetensors=True)
    for layer in model.model.layers:
        _smooth_when_run(layer)
    tokenizer: Any = AutoTokenizer.from_pretrained(base)
    tokens = tokenizer.apply_chat_template(CALIBRATION_CHAT, return_tensors="pt")["input_ids"]
    model.model(inputs_embeds=model.model.embed_tokens(tokens).float(), use_cache=False)
    return model


def _smooth_when_run(layer: Any) -> None:
    attention, mlp = layer.self_attn, layer.mlp
    readers_of = {
        layer.input_layernorm: [attention.q_proj, attention.k_proj, attention.v_proj],
        layer.post_attention_layernorm: [mlp.gate_proj, mlp.up_proj],
        mlp.up_proj: [mlp.down_proj],
    }
    largest: dict[nn.Module, Tensor] = {}

    def measure(reader: nn.Module, inputs: tuple[Tensor]) -> None:
        largest[reader] = inputs[0].abs().flatten(0, 1).amax(0)

    def widen(*_: object) -> None:
        layer.float()

    def smooth(*_: object) -> None:
        for maker, readers in readers_of.items():
            weights = torch.stack([reader.weight.abs().amax(0) for reader in readers]).amax(0)
            scale = (largest[readers[0]].clamp(min=1e-5) / weights.clamp(min=1e-5)).sqrt()
            maker.weight /= scale if maker.weight.dim() == 1 else scale[:, None]
            for reader in readers:
                reader.weight *= scale
        layer.half()

    for readers in readers_of.values():
        readers[0].register_forward_pre_hook(measure)
    layer.register_forward_pre_hook(widen)
    layer.register_forward_hook(smooth)
