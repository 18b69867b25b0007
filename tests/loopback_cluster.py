"""A real Ray cluster of one-core nodes, which listens to and contacts only this machine.

Run as a program, this file is the process that holds the nodes, until its input is closed.
"""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

# For the nodes and for every driver.
ON_LOOPBACK = {
    # Otherwise Ray takes 127.0.0.1 to mean the address from which this machine would reach
    # 8.8.8.8, and listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}


class LoopbackCluster(NamedTuple):
    address: str
    folder: str
    holder: psutil.Popen

    def processes(self):
        return [self.holder, *self.holder.children(recursive=True)]


@contextmanager
def loopback_cluster(nodes, cache):
    """The nodes find their models in `cache`. They are given no store, and none of our settings."""
    from huggingface_hub.constants import HF_HOME

    # A socket's path must be short, so this is not one of pytest's folders.
    with tempfile.TemporaryDirectory(prefix="ray") as home:
        environment = ON_LOOPBACK | {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "HOME": home,
            "RAY_TMPDIR": home,
            "WHYSO_CACHE": str(cache),
            "HF_HOME": HF_HOME,
            "HF_HUB_OFFLINE": "1",
            "RAY_worker_niceness": "0",  # Otherwise they starve on a busy machine.
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, __file__, str(nodes)]
        with psutil.Popen(command, env=environment, cwd=home, **pipes) as holder:
            cluster = LoopbackCluster(holder.stdout.readline().strip(), home, holder)
            try:
                assert cluster.address.startswith("127.0.0.1:"), "the cluster did not start"
                yield cluster
            finally:
                started = cluster.processes()
                for process in started:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                psutil.wait_procs(started, timeout=2)


def hold_nodes(count):
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # The dashboard's process starts even with no dashboard. With usage reporting off, it still
    # asks three clouds' metadata servers where it is, and calls usage-stats.ray.io.
    assert Node.start_api_server
    Node.start_api_server = lambda *_, **__: None
    cluster = Cluster()
    for _ in range(count):
        cluster.add_node(
            num_cpus=1,
            # With a count given, Ray does not look for a TPU, which may ask Google's servers.
            resources={"TPU": 0},
            object_store_memory=80 << 20,
            include_dashboard=False,
            include_log_monitor=False,
            no_monitor=True,
        )
    print(cluster.address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    hold_nodes(int(sys.argv[1]))
