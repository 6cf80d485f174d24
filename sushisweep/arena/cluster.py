"""Plays batches on a Dask cluster. Workers run the same function as local threads."""

import asyncio
import functools
import hashlib
import logging
import pickle
import queue
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import refuse_policy
from sushisweep.arena.arena import Batch, compile_here
from sushisweep.arena.matchup import Matchup
from sushisweep.arena.tally import Tally
from sushisweep.engine import sources
from sushisweep.errors import InputError, SushisweepError, shown

log = logging.getLogger("sushisweep")
Result = TypeVar("Result")
_Job = Batch | Matchup | None  # games to play, agents to compile, or only the engine to compile

PATIENCE = 15.0  # seconds of silence after which the scheduler counts as lost
_ROLL_CALL_SECONDS = 1.0
_ATTEMPTS = 3  # Dask itself gives up on a task once a few workers have died holding it
_FIX = "Check that it is running, then run the same command again; a study resumes."


class Cluster:
    """A backend on the scheduler at an address, or on a Dask client, which is left open."""

    def __init__(self, scheduler: Any, patience: float = PATIENCE) -> None:
        try:
            import distributed
        except ImportError:
            raise SushisweepError("a cluster needs Dask: pip install 'sushisweep[dask]'") from None
        self._dask: Any = distributed
        self._client: Any
        self._patience = patience
        self._owns_client = isinstance(scheduler, str)
        if self._owns_client:
            self._address = _checked_address(scheduler)
            self._client = self._connect()
        elif isinstance(scheduler, distributed.Client) and not scheduler.asynchronous:
            self._address = getattr(scheduler.scheduler, "address", "")
            self._client = scheduler
            versions = self._answer_to(lambda: self._client.sync(self._client.scheduler.versions))
            _check_versions(f"the scheduler at {self._address}", versions)
        else:
            raise InputError(
                f"scheduler must be an address or a synchronous Dask client, not {shown(scheduler)}"
            )
        self._executor = self._client.get_executor(pure=False)  # equal batches are separate work
        self._task = _portable_task()
        self._threads: dict[str, int] | None = None  # by worker's address
        self._next_roll_call = 0.0
        self._running: dict[Future[Any], tuple[_Job, int]] = {}
        self._compiling: dict[Future[Any], str] = {}  # with the worker that is meant
        self._finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()

    @property
    def cores(self) -> int:
        return max(1, sum((self._threads or {}).values()))

    def prepare(self) -> None:
        """Check and compile on the workers that are here now. Later ones do so as they play."""
        self._compile_on_workers(None)

    def compile_agents(self, matchup: Matchup) -> None:
        _refuse_policies([matchup.agent, *matchup.lineup.opponents])
        self._compile_on_workers(matchup)

    def _compile_on_workers(self, matchup: Matchup | None) -> None:
        self._roll_call()
        for worker in self._threads or ():
            future = self._submit(matchup, workers=[worker], allow_other_workers=True)
            self._compiling[future] = worker
        while self._compiling:
            self._next_result()

    def start(self, batch: Batch) -> None:
        _refuse_policies(batch.agents)
        self._submit(batch)

    def wait(self) -> tuple[Batch, Tally]:
        while (result := self._next_result()) is None:
            pass
        return result

    def close(self) -> None:
        def release() -> None:
            for future in list(self._running):
                future.cancel()

        # A lost scheduler never answers, and must not hold up the message that says so.
        with suppress(Exception):
            _in_background(self._client.close if self._owns_client else release).result(timeout=2)

    def _connect(self) -> Any:
        logging.getLogger("distributed.client").addFilter(_is_news)

        async def versions() -> Any:  # a client cannot even connect to some other versions
            security = self._dask.Security().get_connection_args("client")
            async with self._dask.rpc(self._address, connection_args=security) as scheduler:
                return await scheduler.versions()

        def connect() -> Any:
            _check_versions(f"the scheduler at {self._address}", asyncio.run(versions()))
            return self._dask.Client(self._address, timeout=self._patience, set_as_default=False)

        try:  # Dask's own timeout misses a port that accepts the call and then says nothing.
            return _in_background(connect).result(timeout=self._patience + 1)
        except SushisweepError:
            raise
        except Exception:
            raise SushisweepError(f"no Dask scheduler answers at {self._address}. {_FIX}") from None

    def _submit(self, job: _Job, attempt: int = 1, **placement: Any) -> Future[Any]:
        if self._client.status != "running":
            raise self._lost()
        future = self._executor.submit(self._task, pickle.dumps(job), fingerprint(), **placement)
        self._running[future] = job, attempt
        future.add_done_callback(self._finished.put)
        return cast(Future[Any], future)

    def _next_result(self) -> tuple[Batch, Tally] | None:
        """A finished batch, unless a moment passes without one."""
        if time.monotonic() >= self._next_roll_call:
            self._roll_call()
        try:
            future = self._finished.get(timeout=_ROLL_CALL_SECONDS)
        except queue.Empty:
            return None
        if future not in self._running:  # its worker has gone
            return None
        job, attempt = self._running.pop(future)
        self._compiling.pop(future, None)
        if future.cancelled():
            raise self._lost()
        error = future.exception()
        if isinstance(error, self._dask.KilledWorker) and attempt < _ATTEMPTS:
            log.warning("Several workers died holding the same games; see the workers' logs.")
            self._submit(job, attempt + 1)
            return None
        if isinstance(error, InputError):  # a mistake in a heuristic file
            raise error
        if error is not None:
            raise SushisweepError(f"games failed on the cluster at {self._address}: {error!r}")
        if isinstance(refusal := future.result(), str):
            raise SushisweepError(
                f"{refusal}; install this version of sushisweep there and restart the worker, "
                "or stop it"
            )
        return None if job is None or isinstance(job, Matchup) else (job, future.result())

    def _roll_call(self) -> None:
        """Notice a lost scheduler, and workers that have come or gone."""
        threads = self._answer_to(self._client.nthreads)
        if threads.keys() - (self._threads or {}).keys():
            asking = functools.partial(self._client.run_on_scheduler, _portable_census())
            for worker, versions in self._answer_to(asking).items():
                _check_versions(f"worker {worker}", versions)
        for future, worker in list(self._compiling.items()):
            if worker not in threads:
                del self._compiling[future], self._running[future]
                future.cancel()
        if not threads and self._threads != {}:
            log.warning("The scheduler at %s has no workers. Waiting for one.", self._address)
        self._threads = threads
        self._next_roll_call = time.monotonic() + _ROLL_CALL_SECONDS

    def _answer_to(self, call: Callable[[], Result]) -> Result:
        try:
            return _in_background(call).result(timeout=self._patience)
        except Exception:  # Dask reports a closed connection with several unrelated types
            raise self._lost() from None

    def _lost(self) -> SushisweepError:
        return SushisweepError(f"lost the Dask scheduler at {self._address}. {_FIX}")


def _refuse_policies(agents: Iterable[Agent]) -> None:
    for agent in agents:
        refuse_policy(agent, "be sent to a cluster")


@functools.cache
def fingerprint() -> str:
    """A hash of the whole package's code and data, and of the engine as it was imported."""
    digest = hashlib.sha256(sources.HASH_AT_IMPORT.encode())
    package = Path(__file__).parent.parent
    for path in sorted(package.rglob("*"), key=Path.as_posix):
        relative = path.relative_to(package)
        # What an editor or a file manager leaves behind cannot be imported.
        is_importable = all(part.isidentifier() for part in relative.with_suffix("").parts)
        if is_importable and path.suffix in (".py", ".toml", ".json"):
            digest.update(relative.as_posix().encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def play_pickled(pickled: bytes) -> Tally | None:
    """A worker's job. Without a batch it only compiles."""
    from sushisweep.engine.session import run_job

    run_job.load()
    job: _Job = pickle.loads(pickled)
    if isinstance(job, Matchup):
        compile_here(job)
        return None
    return None if job is None else job.play()


def _portable_task() -> Callable[[bytes, str], Any]:
    """A worker dies of a task that it cannot import, and so could never be refused by name.

    A nested function travels by value and needs no import. It must use no global of this file.
    """

    def sushisweep_games(pickled: bytes, expected: str) -> Any:
        from distributed.worker import get_worker

        try:
            from sushisweep.arena import cluster

            found = cluster.fingerprint()
        except Exception as error:
            found = repr(error)
        if found == expected:
            return cluster.play_pickled(pickled)
        worker = get_worker()
        name = worker.name if worker.name == worker.address else f"{worker.name} ({worker.address})"
        return f"worker {name} has different engine code ({found}, not {expected})"

    return sushisweep_games


def _portable_census() -> Callable[[Any], dict[str, Any]]:
    """For the scheduler to run. Asking the workers themselves would wait for one that is gone."""
    return lambda dask_scheduler: {
        str(worker.name): worker.versions for worker in dask_scheduler.workers.values()
    }


def _check_versions(who: str, versions: dict[str, Any]) -> None:
    """Dask only warns of a mismatch, and then loses tasks or workers."""
    from distributed.versions import get_versions

    def described(packages: dict[str, str]) -> str:
        python = ".".join(packages["python"].split(".")[:2])
        return f"Dask {packages['distributed']} on Python {python}"

    theirs = described(versions["packages"])
    ours = described(get_versions()["packages"])
    if theirs != ours:
        raise SushisweepError(f"{who} has {theirs}, but this has {ours}; install the same on both")


def _checked_address(address: str) -> str:
    from distributed.comm import addressing

    try:
        host, port = addressing.get_address_host_port(address.strip())
        if not host or not 0 < port < 2**16:
            raise ValueError
    except (ValueError, TypeError, NotImplementedError):
        raise InputError(
            f"scheduler must be an address such as tcp://127.0.0.1:8786, not {shown(address)}"
        ) from None
    return address.strip()


def _is_news(record: logging.LogRecord) -> bool:
    """Closing a client that is trying to reconnect logs tracebacks, which bury our message."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _in_background(call: Callable[[], Result]) -> Future[Result]:
    """Dask's calls wait for ever on a frozen scheduler; a daemon thread can be left behind."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
