"""Reaches a running Ray cluster, or says quickly why it cannot. It never starts one."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from whyso.errors import ModelError, needing_extra
from whyso.lazy import LOADING
from whyso.models.downloads import first_line

_SECONDS_TO_ANSWER = 4
# How an HTTP/2 client begins. Ray's head speaks gRPC, so it replies with a frame of settings.
_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
_SETTINGS_FRAME = b"\4"

# A process has one connection to Ray, so its callers take turns.
_CONNECTION = threading.RLock()


def require_answer(address: str) -> None:
    """Ray itself would try a dead address for many minutes."""
    place = _host_and_port(address)
    _import_ray()
    try:
        with socket.create_connection(place, _SECONDS_TO_ANSWER) as head:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            head.sendall(_GREETING)
            with head.makefile("rb") as reply:
                if reply.read(4)[3:] == _SETTINGS_FRAME:
                    return
        cause = "something else does"
    except TimeoutError:
        cause = f"no reply in {_SECONDS_TO_ANSWER} seconds"
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise ModelError(
        f"no Ray cluster answers at {address} ({cause}); "
        "give the address that `ray start --head` printed"
    )


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """The module `ray`, connected. A connection that the calling program made is left open."""
    require_answer(address)
    ray = _import_ray()
    with _CONNECTION:
        if ray.is_initialized():
            if (current := ray.get_runtime_context().gcs_address) != address:
                raise ModelError(f"this program is connected to Ray at {current}, not {address}")
            yield ray
            return
        try:
            _connect(ray, address)
            yield ray
        finally:
            ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except ray.exceptions.AuthenticationError as error:
        raise ModelError(
            f"the Ray cluster at {address} and this machine do not have the same token; put what "
            "`ray get-auth-token` prints on its head in ~/.ray/auth_token here, or set "
            "RAY_AUTH_MODE=disabled if it has none"
        ) from error
    except Exception as error:  # Ray raises errors of several types
        cause = first_line(error.__cause__ or error)
        if "No node info found" in cause:
            cause = (
                "this machine is not one of its nodes; "
                f"join it with: ray start --address={address} --num-cpus=0"
            )
        raise ModelError(f"the Ray cluster at {address} could not be used: {cause}") from error


def _host_and_port(address: str) -> tuple[str, int]:
    """Ray would take some other forms, such as `local`, as an order to start a cluster."""
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address and "@" not in address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise ModelError("--ray takes the HOST:PORT of a running cluster's head, such as 10.0.0.5:6379")


def _import_ray() -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Ray reads these as it is imported. Its own values suit a cluster that is still starting.
    os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "2")
    os.environ.setdefault("RAY_gcs_server_request_timeout_seconds", "10")
    with LOADING, needing_extra("ray"):
        import ray
    return ray
