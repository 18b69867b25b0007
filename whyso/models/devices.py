"""Where models run, and in which precision."""

import os
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from whyso.errors import ModelError
from whyso.settings import Device, load_settings

if TYPE_CHECKING:
    import torch

_MPS = threading.RLock()
_NEEDS = {"cuda": "an NVIDIA GPU and a CUDA build of torch", "mps": "a Mac with Apple silicon"}


def best_device(chosen: Device | None = None) -> "torch.device":
    """Where torch is to work: as chosen, or else as the settings say."""
    import torch

    chosen = chosen or load_settings().device
    if chosen == "cpu":
        return torch.device("cpu")
    found = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if chosen not in ("auto", found.type):
        raise ModelError(
            f"the device {chosen} is not there: it needs {_NEEDS[chosen]}; use --device cpu, "
            "or change the setting `device`"
        )
    return found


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


def taking_turns(device: "torch.device") -> AbstractContextManager[Any]:
    """Two threads that call MPS at once can kill the process. Never load anything within this."""
    return _MPS if device.type == "mps" else nullcontext()


def mixed_precision(device: "torch.device") -> AbstractContextManager[Any]:
    import torch

    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=has_bfloat16(device))


def usable_cores() -> int:
    """No more than OMP_NUM_THREADS, which is how Ray and other schedulers share a machine."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(allowed) or cores) if allowed.isdecimal() else cores
