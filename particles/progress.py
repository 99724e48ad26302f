"""Shows how far a long job has come: a bar on a terminal, and a line for each quarter elsewhere, as under mpirun."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Say = Callable[[str], None]
Advance = Callable[[float], None]  # takes the share that is done
Progress = Callable[[str], AbstractContextManager[Advance]]  # takes the job's title

_PATIENCE = 1.0  # seconds; a shorter job says only that it is done


@contextmanager
def silent(title: str) -> Iterator[Advance]:
    yield lambda done: None


def shown(say: Say) -> Progress:
    @contextmanager
    def lines(title: str) -> Iterator[Advance]:
        start, quarters = time.monotonic(), 0

        def advance(done: float) -> None:
            nonlocal quarters
            if int(4 * done) > quarters and (done == 1 or time.monotonic() - start > _PATIENCE):
                quarters = int(4 * done)
                say(f"{title}: {done:.0%}")

        yield advance

    return _bar if sys.stderr and sys.stderr.isatty() else lines


@contextmanager
def _bar(title: str) -> Iterator[Advance]:
    from rich import console, progress

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    text = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(text, *columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)
        yield lambda done: bar.update(task, completed=done)
