"""Where models run, and in which precision."""

import os
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import torch


def best_device() -> "torch.device":
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16(device: "torch.device") -> bool:
    """Whether the hardware has instructions for it: emulated, it is ten times slower."""
    import torch

    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device.type == "cpu":
        capabilities = torch.cpu.get_capabilities()
        # Without AMX, Intel's bfloat16 instructions multiply at half the speed of its float32.
        is_intel = "Intel" in capabilities.get("cpu_name", "")
        return bool(capabilities.get("amx_bf16" if is_intel else "avx512_bf16"))
    return device.type == "mps" and torch.backends.mps.is_macos_or_newer(14, 0)


def is_faster_in_int8(device: "torch.device") -> bool:
    """Without these instructions, torch multiplies integers in a plain loop."""
    import torch

    has_instructions = bool(torch.cpu.get_capabilities().get("avx512_vnni"))
    return device.type == "cpu" and has_instructions and not has_bfloat16(device)


def mixed_precision(device: "torch.device") -> AbstractContextManager[Any]:
    import torch

    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=has_bfloat16(device))


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
