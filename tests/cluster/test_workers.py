"""On one real cluster of two one-core nodes."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pytest
from helpers import DEMO, Listener
from loopback_cluster import ON_LOOPBACK, loopback_cluster

from whyso import Settings, Whyso, WhysoError
from whyso.cluster import jobs
from whyso.cluster.connection import connected
from whyso.cluster.workers import BATCHES_A_WORKER, Workers
from whyso.miner.card import SHIPPED, Thresholds, read_card
from whyso.models.encoders import Embedder
from whyso.retrieval import vectors
from whyso.retrieval.store import Store

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Ray nodes, and SIGKILL")

VECTORS = "SELECT digest, vector FROM vectors ORDER BY rowid"
RULES = "SELECT post, start, end, round(chance, 6), vector FROM statements ORDER BY post, start"
# Other tests have the shared demo store keep a thread's decision beside what was mined.
MINED = (
    "SELECT thread, digest, miner, json_remove(rationale, '$.decision', '$.decided_by')"
    " FROM mined ORDER BY thread"
)
KILLED_AT_FIRST_COMMIT = """
import os, whyso, whyso.retrieval.vectors
whyso.retrieval.vectors._PASSAGES_A_COMMIT = 8
class Killer(whyso.Reporter):
    def step(self, task, done, total):
        if done:
            os.kill(os.getpid(), 9)
whyso.Whyso(reporter=Killer()).embed()
"""


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch, loopback_cluster(2, Settings().cache) as cluster:
        for name, value in ON_LOOPBACK.items():
            patch.setenv(name, value)
        patch.setenv("RAY_TMPDIR", cluster.folder)
        yield cluster


def rows(home, sql):
    return Store(home).db.rows(sql)


def without_vectors(home, cluster, reporter=None):
    Store(home).db.rows("DELETE FROM vectors")
    return Whyso(Settings(home=home, ray=cluster.address), reporter)


def alike(home, other):
    """Whether both have the same passages' vectors, apart from rounding."""
    own, others = rows(home, VECTORS), rows(other, VECTORS)
    cosines = (vectors.vectors_in(own).astype(float) * vectors.vectors_in(others)).sum(axis=1)
    return [digest for digest, _ in own] == [digest for digest, _ in others] and min(cosines) > 0.98


def test_a_killed_driver_goes_on_where_it_stopped(cluster, demo, demo_home, cli):
    whyso = without_vectors(demo_home, cluster)
    environment = os.environ | {"WHYSO_RAY": cluster.address}
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_FIRST_COMMIT], env=environment)
    kept = rows(demo_home, VECTORS)
    assert killed.returncode == -signal.SIGKILL and len(kept) == 8
    assert whyso.status().unembedded > 0

    code, out, err = cli("sync", "--json", "--ray", cluster.address)
    assert code == 0 and json.loads(out) and f"at {cluster.address}. CPUs: 2." in err
    assert rows(demo_home, VECTORS)[:8] == kept and alike(demo_home, demo.settings.home)
    assert not sys.modules["ray"].is_initialized()


def test_a_batch_that_kills_every_worker_ends_the_run(cluster, demo_home, cli, monkeypatch):
    monkeypatch.setattr(jobs, "work", lambda *_: os._exit(1))
    monkeypatch.setattr("whyso.cluster.workers._RETRIES", 1)
    Store(demo_home).db.rows("DELETE FROM mined")
    code, out, err = cli("mine", "--limit", 1, "--json", "--ray", cluster.address)
    assert (code, out) == (1, "") and "lost a batch 2 times" in err and "worker died" in err


@pytest.fixture(scope="class")
def connection(cluster):
    import ray

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_TOKEN", "not-for-workers")
        ray.init(cluster.address, log_to_driver=False)
    yield
    ray.shutdown()


@pytest.mark.usefixtures("connection")
class TestInAProgramThatIsConnected:
    """One connection serves these, so that the workers load their models once."""

    def test_a_killed_worker_costs_only_its_batch(self, cluster, demo, demo_home, monkeypatch):
        monkeypatch.setattr(vectors, "_PASSAGES_A_COMMIT", 8)
        killed = []

        class Killer(Listener):
            def step(self, task, done, total):
                super().step(task, done, total)
                for process in cluster.processes():
                    with suppress(psutil.NoSuchProcess):
                        if done and not killed and "ray::work" in process.cmdline():
                            process.kill()
                            killed.append(done)

        whyso = without_vectors(demo_home, cluster, reporter := Killer())
        assert whyso.embed() == () and killed
        assert alike(demo_home, demo.settings.home)
        counts = [done for _, done, _ in reporter.steps]
        assert counts == sorted(set(counts))

    def test_the_store_is_the_same_as_a_local_one(self, cluster, demo, cli, tmp_path):
        assert cli("add", DEMO, "--ray", cluster.address).code == 0
        assert cli("mine", "--ray", cluster.address).code == 0
        for table in (VECTORS, RULES, MINED):
            assert rows(tmp_path / "home", table) == rows(demo.settings.home, table) != []
        question = "Why isn't the queue kept in Redis?"
        answer = Whyso().ask(question, quick=True)
        assert answer.reasons and answer.reasons == demo.ask(question, quick=True).reasons

    def test_a_miner_of_ones_own_is_sent_along(self, cluster, demo_home, tmp_path):
        own = shutil.copytree(SHIPPED, tmp_path / "own")
        never = Thresholds(design=2, solution=2, argument=2)
        read_card(own).model_copy(update={"thresholds": never}).save(own)
        shipped = next(t for t in Whyso().mined_threads() if t.solutions)
        settings = Settings(miner=own, ray=cluster.address)
        with Workers(settings, Listener()) as workers:
            [(_, rationale)] = workers.mine([(0, shipped)])
        assert len(rationale.solutions) < len(shipped.solutions)

    def test_only_a_few_batches_are_in_flight(self, cluster):
        read = []
        batches = (read.append(n) or (n, ["Cap the queue."]) for n in range(30))
        with Workers(Settings(ray=cluster.address), Listener()) as workers:
            ahead = [(n, len(read) - n) for n, _ in workers.embed(batches)]
        assert [n for n, _ in ahead] == list(range(30))
        assert max(count for _, count in ahead) == 2 * BATCHES_A_WORKER

    @pytest.mark.parametrize("differing", ["code or weights", "other results"])
    def test_a_worker_that_differs_is_refused(self, differing, cluster, demo_home, monkeypatch):
        if differing == "code or weights":
            monkeypatch.setattr(jobs, "_edition", lambda: "an older one")
        else:
            embed = Embedder.embed
            monkeypatch.setattr(Embedder, "embed", lambda *given: embed(*given)[:, ::-1])
        [warning] = without_vectors(demo_home, cluster).embed()
        assert differing in warning.text and "on the node" in warning.text
        assert rows(demo_home, VECTORS) == []

    def test_a_node_without_our_code_is_told_to_install_it(self, cluster, demo_home, monkeypatch):
        # No worker can import this file, so none can find what the task calls.
        monkeypatch.setattr(jobs, "work", lambda *_: rows())
        [warning] = without_vectors(demo_home, cluster).embed()
        assert "No module named" in warning.text and "the same whyso installed" in warning.text

    def test_a_gpu_that_the_cluster_lacks_is_not_waited_for(self, cluster):
        workers = Workers(Settings(ray=cluster.address, device="cuda"), Listener())
        with pytest.raises(WhysoError, match="has no GPU"), workers:
            list(workers.embed([(0, ["Cap the queue."])]))

    def test_the_cluster_has_no_token_and_keeps_to_loopback(self, cluster):
        with connected(cluster.address) as ray:
            seen = ray.get(ray.remote(lambda: dict(os.environ)).remote())
        assert "GITHUB_TOKEN" not in seen and "WHYSO_HOME" not in seen
        ends = set()
        for process in cluster.processes():
            with suppress(psutil.NoSuchProcess):
                for socket in process.net_connections():
                    ends |= {end.ip for end in (socket.laddr, socket.raddr) if end}
        assert ends and all(ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in ends)
