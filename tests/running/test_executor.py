import threading

import pytest

from tiltpoint.base.errors import InputError
from tiltpoint.running.executor import open_executor, ordered_map


def test_results_keep_their_order_when_tasks_do_not():
    second_done = threading.Event()

    def task(item):
        if item == 0:
            assert second_done.wait(60)
        second_done.set()
        return item

    with open_executor(workers=2) as (executor, slots):
        assert list(ordered_map(executor, task, range(5), in_flight=slots)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("workers", [None, 3])
def test_items_are_read_only_as_results_are_taken(workers):
    items = iter(range(100))
    with open_executor(workers=workers) as (executor, _):
        results = ordered_map(executor, str, items, in_flight=4)
        assert [next(results), next(results)] == ["0", "1"]
    assert next(items) == 5


@pytest.mark.parametrize("workers", [None, 3])
def test_an_error_comes_after_the_results_before_it(workers):
    with open_executor(workers=workers) as (executor, _):
        results = ordered_map(executor, int, ["1", "x", "3"], in_flight=3)
        assert next(results) == 1
        with pytest.raises(ValueError, match="'x'"):
            next(results)


def test_no_workers_is_refused():
    with pytest.raises(InputError, match="1 or more"), open_executor(workers=0):
        pass
