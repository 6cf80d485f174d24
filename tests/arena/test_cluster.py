"""Real scheduler and worker processes, all on 127.0.0.1."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from random_programs import EVERY_FACT

import sushisweep
from sushisweep.agents.agent import Agent
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.cluster import Cluster
from sushisweep.arena.matchup import Matchup, lineup
from sushisweep.errors import InputError, SushisweepError

distributed = pytest.importorskip("distributed")

PACKAGE = Path(sushisweep.__file__).parent
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUICK = Agent({"iterations": 10})
MATCHUP = Matchup(QUICK, lineup([QUICK], 3), "official", 5, 12_000)
SMALL = Matchup(QUICK, MATCHUP.lineup, "official", 5, 300)


class Processes:
    def __init__(self, folder):
        self.folder, self.started = folder, []

    def __enter__(self):
        card = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", card)
        while not (card.exists() and card.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(card.read_text())["address"]
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.kill()
            process.wait()

    def worker(self, name, code=PACKAGE.parent):
        options = ["--name", name, "--nthreads", "1", "--no-nanny", "--local-directory", "."]
        return self._start("worker", self.address, *options, code=code)

    def _start(self, role, *options, code=PACKAGE.parent):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *LOOPBACK]
        environment = os.environ | {"PYTHONPATH": str(code)}
        self.started.append(subprocess.Popen(command, cwd=self.folder, env=environment))
        return self.started[-1]


@pytest.fixture(scope="module")
def local():
    """The results on threads. Playing them also fills the cache that the workers read."""
    with Arena(Threads()) as arena:
        return dict(zip(("large", "small"), arena.play([MATCHUP, SMALL]), strict=True))


@pytest.fixture(scope="module")
def running(tmp_path_factory, local):
    with Processes(tmp_path_factory.mktemp("cluster")) as processes:
        processes.worker("steady")
        with distributed.Client(processes.address, set_as_default=False) as processes.client:
            processes.client.wait_for_workers(1, timeout=120)
            yield processes


@pytest.fixture
def fresh(tmp_path):
    with Processes(tmp_path) as processes:
        yield processes


def test_equal_matchups_each_get_the_local_result_and_the_client_stays_open(running, local):
    with Arena(Cluster(running.client)) as arena:
        assert arena.play([SMALL, SMALL]) == [local["small"]] * 2
    assert running.client.status == "running"


def test_commands_print_what_they_print_locally(running, cli, monkeypatch):
    Path("quick.toml").write_text("iterations = 10")
    for command in ("compare quick.toml random", "match quick.toml"):
        command += " --against random --games 70 --json"
        here = cli(command).json
        with monkeypatch.context() as patch:
            patch.setattr(Threads, "start", lambda *_: pytest.fail("played on this machine"))
            there = cli(command, "--scheduler", running.address).json
        assert here | {"seconds": 0} == there | {"seconds": 0}


def test_a_study_has_the_same_trials_as_a_local_one(running, tmp_path):
    sweep = {
        "opponents": ["random"],
        "agent": {"iterations": 10},
        "space": {"k": {"low": 0.1, "high": 2}},
        "study": {"trials": 5, "games": 64, "confirm_games": 64, "curve_games": 0},
    }
    here = sushisweep.run(sweep, tmp_path / "here")
    there = sushisweep.run(sweep, tmp_path / "there", scheduler=running.client)
    assert here.trials.drop(columns="seconds").equals(there.trials.drop(columns="seconds"))
    assert here.summary["best"] == there.summary["best"]


def test_a_killed_worker_and_a_late_one_cost_only_time(fresh, local, caplog):
    workers = []

    def replace_the_worker(_):
        if len(workers) == 1:
            workers[0].kill()
            workers.append(fresh.worker("late"))

    with Arena(Cluster(fresh.address), replace_the_worker) as arena:
        arena.submit("key", MATCHUP)
        assert "no workers" in caplog.text
        workers.append(fresh.worker("doomed"))
        assert arena.next_finished() == ("key", local["large"])
    assert len(workers) == 2


def other_code(folder, startup):
    """A PYTHONPATH on which Python runs these lines first."""
    (folder / "startup").mkdir()
    (folder / "startup" / "sitecustomize.py").write_text(startup)
    return os.pathsep.join(map(str, [folder / "startup", PACKAGE.parent]))


def test_a_worker_that_is_replaced_while_it_compiles_is_not_waited_for(fresh, local):
    dying = "import os, sushisweep.arena.cluster as c\nc.play_pickled = lambda _: os._exit(1)"
    doomed = fresh.worker("doomed", other_code(fresh.folder, dying))
    with distributed.Client(fresh.address, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=120)
    threading.Thread(target=lambda: (doomed.wait(), time.sleep(1), fresh.worker("new"))).start()
    with Arena(Cluster(fresh.address)) as arena:
        assert arena.play([SMALL]) == [local["small"]]


def test_another_version_of_dask_is_named(fresh, monkeypatch):
    older = (
        "import distributed.versions as v\n"
        "real = v.get_package_info\n"
        "v.get_package_info = lambda names: real(names) | {'distributed': '2020.1.0'}"
    )
    fresh.worker("old", other_code(fresh.folder, older))
    ours = distributed.__version__
    with (
        pytest.raises(SushisweepError, match=f"worker old has Dask 2020.1.0.* has Dask {ours}"),
        Arena(Cluster(fresh.address)) as arena,
    ):
        arena.play([MATCHUP])
    real = distributed.versions.get_package_info
    monkeypatch.setattr(
        "distributed.versions.get_package_info",
        lambda names: real(names) | {"distributed": "2030.1.0"},
    )
    with pytest.raises(SushisweepError, match=f"scheduler .* has Dask {ours}.* has Dask 2030"):
        Cluster(fresh.address)


@pytest.mark.parametrize("is_late", [False, True])
def test_a_worker_with_other_code_is_refused_by_name(fresh, is_late):
    copy = fresh.folder / "other" / "sushisweep"
    shutil.copytree(PACKAGE, copy)
    with (copy / "engine" / "play.py").open("a") as source:
        source.write("# edited\n")
    if not is_late:
        shutil.rmtree(copy / "arena")  # as good as not installed
    with Arena(Cluster(fresh.address)) as arena:
        if is_late:
            arena.submit("key", SMALL)
        fresh.worker("odd-one", copy.parent)
        with distributed.Client(fresh.address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
        with pytest.raises(SushisweepError, match=r"worker odd-one .* different engine code"):
            arena.next_finished() if is_late else arena.prepare()


@pytest.mark.parametrize("fate", ["killed", "frozen"])
def test_a_dead_or_frozen_scheduler_is_an_error(fresh, fate):
    if fate == "frozen" and sys.platform == "win32":
        pytest.skip("Windows has no signal that stops a process")

    def freeze():
        fresh.scheduler.send_signal(signal.SIGSTOP)

    with Arena(Cluster(fresh.address, patience=2)) as arena:
        arena.submit("key", SMALL)
        threading.Timer(0.2, freeze if fate == "frozen" else fresh.scheduler.kill).start()
        with pytest.raises(SushisweepError, match=f"lost the Dask scheduler at {fresh.address}"):
            arena.next_finished()


@pytest.mark.parametrize("listens", [False, True])
def test_a_closed_or_silent_port_is_an_error(listens):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        with pytest.raises(SushisweepError, match="no Dask scheduler answers"):
            Cluster(f"127.0.0.1:{port.getsockname()[1]}", patience=0.3)


@pytest.mark.parametrize("given", ["", "127.0.0.1", "127.0.0.1:99999", "web://127.0.0.1:1", 8786])
def test_what_is_not_an_address_is_refused_without_connecting(given, monkeypatch):
    monkeypatch.setattr(Cluster, "_connect", lambda _: pytest.fail("tried to connect"))
    with pytest.raises(InputError, match="scheduler must be an address"):
        Cluster(given)


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SushisweepError, match=r"sushisweep\[dask\]"):
        Cluster(None)


def test_a_search_of_ones_own_plays_as_it_does_locally(running):
    agent = {"heuristic_source": EVERY_FACT, "iterations": 10}
    here, there = (
        sushisweep.match(agent, against="random", games=70, scheduler=scheduler).points
        for scheduler in (None, running.client)
    )
    assert here == there


def test_workers_compile_the_agents_before_the_clock_starts(running):
    def compiled_routines():
        from sushisweep.engine import routines

        return routines._versions.cache_info().misses

    agent = QUICK.replace({"heuristic_source": "def evaluate(game, me): return me.score / 47"})
    matchup = Matchup(agent, SMALL.lineup, "official", 5, 3)
    with Arena(Cluster(running.client)) as arena:
        arena.start_clock(matchup)
        before = running.client.run(compiled_routines)
        arena.play([matchup])
        assert running.client.run(compiled_routines) == before
