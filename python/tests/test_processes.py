import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import parse_qs, urljoin, urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

import rankboard


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def interpreter(code, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", code, *arguments], text=True, start_new_session=True, **pipes) as it:
        try:
            yield it
        finally:
            it.kill()


def test_a_server_has_ended_by_the_time_the_interpreter_has(demo):
    with interpreter("import rankboard, sys; rankboard.show(sys.argv[1]); input()", demo) as python:
        python.stdout.readline()
        [server] = psutil.Process(python.pid).children()
        assert python.communicate("\n") == ("", "")
        assert has_ended(server)


def test_a_server_ends_with_a_killed_interpreter_though_a_fork_lives_on(demo):
    code = "import os, rankboard, sys; rankboard.show(sys.argv[1]); os.fork() or print(os.getpid()); input()"
    with interpreter(code, demo) as python:
        python.stdout.readline()
        fork = psutil.Process(int(python.stdout.readline()))
        [server] = set(psutil.Process(python.pid).children()) - {fork}
        python.kill()
        wait_until(lambda: has_ended(server))
        assert not has_ended(fork)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_read_that_waits_for_its_host_ends_too(ending):
    code = "import rankboard, sys\ntry: rankboard.series(sys.argv[1])\nexcept KeyboardInterrupt: input()"
    with socket.create_server(("127.0.0.1", 0)) as host:
        host.settimeout(60)
        with interpreter(code, f"http://127.0.0.1:{host.getsockname()[1]}/logs") as python, host.accept()[0]:
            [engine] = psutil.Process(python.pid).children()
            python.send_signal(ending)
            wait_until(lambda: has_ended(engine))


def test_a_killed_engine_is_an_error_and_no_short_table():
    code = "import rankboard, sys; rankboard.series(sys.argv[1])"
    with socket.create_server(("127.0.0.1", 0)) as host:
        host.settimeout(60)
        with interpreter(code, f"http://127.0.0.1:{host.getsockname()[1]}/logs") as python, host.accept()[0]:
            psutil.Process(python.pid).children()[0].kill()
            assert "RankboardError: The engine ended with signal 9." in python.communicate()[1]


def fetch(url):
    return build_opener(ProxyHandler({})).open(url)


@pytest.fixture
def url_of(capsys):
    def printed_by_show(logdir, **options):
        rankboard.show(logdir, **options)
        return capsys.readouterr().out.strip()

    return printed_by_show


def test_a_server_reads_only_the_runs_that_are_asked_for(demo, url_of):
    assert sorted(json.load(fetch(urljoin(url_of(demo, runs="gpu_[01]"), "data/runs")))) == ["gpu_0", "gpu_1"]
    later = parse_qs(urlsplit(fetch(url_of(demo, exclude_runs="gpu_0")).url).query)
    assert (later.get("runs"), later["exclude-runs"]) == (None, ["gpu_0"])


def test_credentials_that_are_set_after_a_refusal_reach_a_server(demo, url_of, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as host:
        host.settimeout(60)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{host.getsockname()[1]}")
        local, hosted = url_of(demo), url_of("hf://acme/tiny")
        with host.accept()[0]:
            monkeypatch.setenv("HF_TOKEN", "fresh")
            assert url_of(demo) == local
            assert url_of("hf://acme/tiny") != hosted
            with host.accept()[0] as signed_in:
                assert b"Bearer fresh" in signed_in.recv(65536)


def test_the_same_logs_share_a_server_until_it_ends(demo, url_of, monkeypatch):
    def shown(logdir, **options):
        url = url_of(logdir, **options)
        assert b"<title>" in fetch(url).read()
        return urlsplit(url).path

    before = set(psutil.Process().children())
    monkeypatch.chdir(demo.parent)
    first = shown(demo)
    assert shown("demo/", tags="Loss", runs=["gpu_0"]) == first
    [server] = set(psutil.Process().children()) - before
    server.kill()
    wait_until(lambda: has_ended(server) and server.num_threads() == 1)
    assert shown(demo) != first
    rankboard.stop()
    assert set(psutil.Process().children()) == before


def test_tensorboards_launcher_starts_finds_and_ends_the_command(demo, tmp_path, monkeypatch):
    from tensorboard import manager

    monkeypatch.setenv("TENSORBOARD_BINARY", "rankboard")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", None)
    arguments = ["--logdir", str(demo), "--port", "0"]
    launched = manager.start(arguments)
    assert isinstance(launched, manager.StartLaunched)
    try:
        assert launched.info.pid in [child.pid for child in psutil.Process().children()]
        assert manager.start(arguments) == manager.StartReused(launched.info)
    finally:
        os.kill(launched.info.pid, signal.SIGTERM)
    wait_until(lambda: manager.get_all() == [])
