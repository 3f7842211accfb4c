"""Gives each GPU of a cluster one worker, and each worker one task at a time. A dead worker's task goes to another."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from distributed import wait
from distributed.scheduler import KilledWorker

from ..api.errors import Error
from ..api.outcome import Outcome
from ..files import Json
from . import remote
from .remote import Parcel, Task

POLL_S = 0.2
PATIENCE_S = 15.0  # for a model's last worker to be started again
MOST_ATTEMPTS = 3


@dataclass
class _Seat:
    """A worker with its device."""

    model: str
    index: int
    gpu: tuple[str, str, int]  # the host, the model, and which of them
    parcel: Any = None
    task: Task | None = None
    future: Any = None


def _candidates(listing: Json, wanted: str | None) -> list[tuple[_Seat, bool]]:
    """Each with whether workers may share it, as they may a CPU."""
    devices = listing["devices"]
    found = []
    for number, device in enumerate(devices):
        nth = sum(other["name"] == device["name"] for other in devices[:number])
        if wanted is None or wanted.lower() in device["name"].lower():
            seat = _Seat(device["name"], device["index"], (listing["host"], device["name"], nth))
            found.append((seat, device["type"] == "cpu"))
    return [each for each in found if not each[1]] or found


class Pool:
    """`device` keeps to the devices whose names hold it."""

    def __init__(self, client: Any, parcel: Parcel, device: str | None) -> None:
        self._client, self._parcel, self._device = client, parcel, device
        self._listings: dict[str, Json] = {}
        self._seats: dict[str, _Seat] = {}
        self._last_seen: dict[str, float] = {}  # by model
        self.waiting: list[Task] = []
        self._seat_workers()
        if not self._seats:
            reasons = [listing["why"] for listing in self._listings.values() if "why" in listing]
            wanted = f"a device named '{device}'" if device else "a Vulkan device"
            raise Error("\n".join([f"none of the cluster's {len(self._listings)} workers has {wanted}", *reasons[:3]]))

    @property
    def models(self) -> dict[str, int]:
        """With the number of workers of each."""
        return dict(sorted(Counter(seat.model for seat in self._seats.values()).items()))

    def _seat_workers(self) -> set[str]:
        """Gives the addresses of those that are alive."""
        alive = set(self._client.nthreads())
        if new := sorted(alive - self._listings.keys()):
            answers = self._client.run(remote.list_devices, workers=new, on_error="return")
            for address, answer in answers.items():
                failed = isinstance(answer, BaseException)
                self._listings[address] = {"devices": [], "why": f"{address}: {answer!r}"} if failed else answer
        for address in sorted((alive & self._listings.keys()) - self._seats.keys()):
            users = Counter(seat.gpu for seat in self._seats.values())
            offered = _candidates(self._listings[address], self._device)
            if free := [seat for seat, is_cpu in offered if is_cpu or not users[seat.gpu]]:
                self._seats[address] = min(free, key=lambda seat: users[seat.gpu])
        self._last_seen.update(dict.fromkeys(self.models, time.monotonic()))
        return alive

    def _start(self, address: str, seat: _Seat, task: Task) -> None:
        self.waiting = [each for each in self.waiting if each is not task]
        seat.task, seat.future = task, None
        task.attempts += 1
        with suppress(OSError, KeyError, asyncio.TimeoutError):  # it has just died, which leaves no future
            if seat.parcel is None:
                seat.parcel = self._client.scatter([self._parcel], workers=[address], hash=False, timeout=5)[0]
            seat.future = self._client.submit(
                remote.perform, seat.parcel, task, seat.index, workers=[address], pure=False
            )

    def _collect(self, address: str, seat: _Seat, is_alive: bool) -> Iterator[tuple[Task, Outcome | Error]]:
        task, future = seat.task, seat.future
        if is_alive and (not task or (future and not future.done())):
            return
        outcome = None
        if future and is_alive and future.status in ("finished", "error"):
            # A result that died with its worker would be waited for without end.
            with suppress(KilledWorker, CancelledError, asyncio.TimeoutError):
                outcome = future.result(timeout=PATIENCE_S)
        seat.task = seat.future = None
        if outcome is None:
            del self._seats[address]
            if future:
                future.cancel()
        if task and outcome is None and task.attempts < MOST_ATTEMPTS:
            self.waiting.insert(0, task)
        elif task:
            yield task, outcome or Error(f"{task.attempts} workers died at the same task")

    def _give_up_on_lost_models(self) -> Iterator[tuple[Task, Error]]:
        lost = [task for task in self.waiting if time.monotonic() - self._last_seen[task.model] > PATIENCE_S]
        self.waiting = [task for task in self.waiting if not any(task is each for each in lost)]
        for task in lost:
            yield task, Error("its last worker has died")

    def outcomes(self, on_tick: Callable[[], None]) -> Generator[tuple[Task, Outcome | Error], None, None]:
        """Of the tasks in `waiting`, each as it ends. More may be added meanwhile. Closing it stops the workers."""
        try:
            while self.waiting or any(seat.task for seat in self._seats.values()):
                for address, seat in self._seats.items():
                    task = next((each for each in self.waiting if each.model == seat.model), None)
                    if task and not seat.task:
                        self._start(address, seat, task)
                self._wait()
                alive = self._seat_workers()
                for address, seat in list(self._seats.items()):
                    yield from self._collect(address, seat, address in alive)
                yield from self._give_up_on_lost_models()
                on_tick()
        finally:
            if busy := [address for address, seat in self._seats.items() if seat.task]:
                with suppress(Exception):  # or it would hide why the work is being stopped
                    self._client.run(remote.cancel, self._parcel.key, workers=busy, on_error="ignore")

    def _wait(self) -> None:
        futures = [seat.future for seat in self._seats.values() if seat.future]
        if not futures:
            time.sleep(POLL_S)
            return
        with suppress(asyncio.TimeoutError, CancelledError), self._client.as_current():
            wait(futures, timeout=POLL_S, return_when="FIRST_COMPLETED")
