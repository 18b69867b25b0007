"""Puts a LoRA adapter on an encoder, in the form that `checkpoints.Checkpoint` reads back."""

from typing import Any

from peft import LoraConfig, get_peft_model


def adapt_top_layers(encoder: Any, modules: list[str], rank: int, layers: int) -> Any:
    depth = encoder.config.num_hidden_layers
    adapter = LoraConfig(
        r=rank,
        lora_alpha=rank,
        target_modules=modules,
        layers_to_transform=list(range(depth - layers, depth)),
        layers_pattern="layer",
    )
    return get_peft_model(encoder, adapter)
