"""What is refused before any cluster is joined."""

import socket
import sys
import threading
from contextlib import contextmanager

import pytest
from helpers import DEMO
from loopback_cluster import ON_LOOPBACK

from whyso import Settings, Whyso, WhysoError
from whyso.cluster import connection


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    for name, value in ON_LOOPBACK.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(connection, "_SECONDS_TO_ANSWER", 1)


@contextmanager
def no_cluster(kind):
    def refuse():
        with server.accept()[0] as client:
            client.recv(100)
            client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if kind != "closed":
            server.listen()
        if kind == "http":
            threading.Thread(target=refuse, daemon=True).start()
        yield f"127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.parametrize(
    ("kind", "cause"), [("closed", "refused"), ("silent", "no reply"), ("http", "something else")]
)
def test_an_address_that_does_not_answer_fails_before_anything_is_read(kind, cause, cli, store):
    with no_cluster(kind) as address:
        code, out, err = cli("add", DEMO, "--ray", address)
    assert (code, out, store.ids()) == (1, "", [])
    assert f"no Ray cluster answers at {address}" in err and cause in err


@pytest.mark.parametrize("command", ["sync", "mine"])
def test_the_address_is_also_a_setting(command, cli, monkeypatch):
    with no_cluster("closed") as address:
        monkeypatch.setenv("WHYSO_RAY", address)
        assert "no Ray cluster answers" in cli(command).err
        assert "Ray" not in cli(command, "--ray", "").err


@pytest.mark.parametrize(
    "address",
    ["local", "auto", "ray://127.0.0.1:1", "127.0.0.1", "127.0.0.1:99999", "me:secret@127.0.0.1:1"],
)
def test_only_a_host_and_port_is_taken(address, tmp_path):
    with pytest.raises(WhysoError, match="HOST:PORT") as refusal:
        Whyso(Settings(home=tmp_path, ray=address)).add(DEMO)
    assert "secret" not in str(refusal.value)


def test_the_chat_miner_is_refused(cli):
    with no_cluster("closed") as address:
        code, _, err = cli("mine", "--miner", "chat", "--ray", address)
    assert code == 1 and "--miner chat does not go with --ray" in err


def test_only_the_flag_needs_ray(cli, monkeypatch, demo_home):
    monkeypatch.setitem(sys.modules, "ray", None)
    with no_cluster("closed") as address:
        assert "pip install '.[ray]'" in cli("sync", "--ray", address).err
    assert cli("sync").code == cli("mine").code == 0


def test_a_question_never_waits_for_the_cluster(demo_home, store):
    store.db.rows("DELETE FROM vectors WHERE rowid = (SELECT max(rowid) FROM vectors)")
    store.chores.note("embed")
    with no_cluster("closed") as address:
        whyso = Whyso(Settings(home=demo_home, ray=address))
        whyso.tools()
    assert whyso.status().unembedded == 0
