"""Linear layers in 8-bit integers, for processors that multiply those at twice float32's speed."""

import torch
from torch import Tensor, nn

_LARGEST = 127


class _Int8Linear(nn.Module):
    """Each output and each token has a scale of its own, so one outlier spoils no other."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        whole, scales = _quantised(layer.weight.detach())
        self.whole, self.scales, self.bias = whole.T, scales.T, layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        whole, scales = _quantised(inputs.reshape(-1, inputs.shape[-1]))
        products = torch._int_mm(whole, self.whole).float().mul_(scales)
        return torch.addcmul(self.bias, products, self.scales).view(*inputs.shape[:-1], -1)


def use_int8(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear) and layer.bias is not None:
                setattr(parent, name, _Int8Linear(layer))


def _quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1, keepdim=True).clamp_min_(1e-8) / _LARGEST
    return (rows / scales).round_().to(torch.int8), scales
