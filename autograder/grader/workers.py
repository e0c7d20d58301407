"""Spreads students over the cores. Each worker has a sandbox of its own."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import islice
from multiprocessing.util import Finalize
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.errors import BoneyardError
from autograder.grader.student import Graded, Grader
from autograder.rebuild.hand_in import HandInFiles

# Starting a worker costs about as much as grading this many students.
_STUDENTS_WORTH_A_WORKER = 3
_worker: dict[str, Callable[[], Grader]] = {}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_all(
    grader: Grader, hand_ins: Sequence[HandInFiles], jobs: int
) -> Iterator[tuple[int, Graded]]:
    """Each one's place in `hand_ins` and its result, as it is ready."""
    jobs = min(jobs or cores(), len(hand_ins) // _STUDENTS_WORTH_A_WORKER)
    if jobs < 2:
        yield from enumerate(map(grader.grade, hand_ins))
        return
    work = enumerate(hand_ins)
    # Spawned, so that no worker inherits the gradebook's connection or the course's lock.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(
        jobs, context, _start, (grader.course.root, grader.assignment, grader.others)
    )
    try:
        running: set[Future[tuple[int, Graded]]] = set()
        while running := running | {
            pool.submit(_grade, *each) for each in islice(work, 8 * jobs - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenProcessPool as error:
        raise BoneyardError(
            "A grading process was killed, perhaps for want of memory. The marks so far are "
            "saved. Run the command again to finish, with a lower --jobs if it happens again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(root: Path, assignment: Assignment, others: Sequence[Assignment]) -> None:
    # The expected observations are many and long-lived, so full collections find nothing.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()

    # Made on first use, since an error here would only break the pool, and hide its cause.
    @cache
    def made() -> Grader:
        grader = Grader(Course(root), assignment, others)
        Finalize(grader, grader.close, exitpriority=0)
        return grader

    _worker["grader"] = made


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(place: int, hand_in: HandInFiles) -> tuple[int, Graded]:
    return place, _worker["grader"]().grade(hand_in)
