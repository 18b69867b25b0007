"""The weights that whyso trained, which are kept apart from the base model that they tune."""

from pathlib import Path

from safetensors.torch import load_file
from torch import nn

from whyso.models.downloads import loading


def trained_weights(model: nn.Module) -> dict[str, nn.Parameter]:
    return {name: value for name, value in model.named_parameters() if value.requires_grad}


def load_trained(model: nn.Module, path: Path) -> None:
    with loading(str(path.parent)):
        weights = load_file(path)
        for name, parameter in trained_weights(model).items():
            parameter.data.copy_(weights[name])
