"""Does slow work, such as reading runs, away from the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from ..files import InputError

Result = TypeVar("Result")
OnError = Callable[[str], None]


class Background:
    """New work on a topic supersedes the old, whose result is dropped."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(max_workers=4)
        self._pending: dict[str, tuple[Future[Any], Callable[[Any], None], OnError]] = {}

    @property
    def idle(self) -> bool:
        return not self._pending

    def start(self, topic: str, work: Callable[[], Result], then: Callable[[Result], None], on_error: OnError) -> None:
        """`work` must not touch Tk. `then` and `on_error` are called by `deliver`."""
        if topic in self._pending:
            self._pending[topic][0].cancel()
        self._pending[topic] = (self._pool.submit(work), then, on_error)

    def deliver(self) -> None:
        for topic, (future, then, on_error) in list(self._pending.items()):
            if future.done() and self._pending[topic][0] is future:
                del self._pending[topic]
                try:
                    result = future.result()
                except (InputError, OSError) as error:
                    on_error(str(error))
                else:
                    then(result)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
