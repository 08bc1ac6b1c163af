import multiprocessing
import time

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import workers

FORK = multiprocessing.get_context("fork")


class Worker(FORK.Process):
    pass


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(workers, "WorkerProcess", Worker)
    monkeypatch.setattr(workers.context, "CLIARGS", {"forks": 2})
    started = []

    def start(seconds, kind=Worker):
        started.append(kind(target=time.sleep, args=[seconds]))
        started[-1].start()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.join()


def test_with_a_free_fork_it_does_not_wait(start):
    others = [start(30), start(30, FORK.Process)]
    workers.await_free_fork()
    assert all(process.is_alive() for process in others)


def test_with_none_it_sleeps_until_the_first_worker_ends(start):
    slow, quick = start(30), start(1.2)
    before = time.thread_time()
    workers.await_free_fork()
    quick.join(0.5)
    assert (slow.is_alive(), quick.is_alive()) == (True, False)
    assert time.thread_time() - before < 0.3


def test_in_the_end_it_leaves_the_waiting_to_ansible(start, monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_BETWEEN_LOOKS", 0.001)
    busy = [start(30), start(30)]
    workers.await_free_fork()
    assert all(process.is_alive() for process in busy)
