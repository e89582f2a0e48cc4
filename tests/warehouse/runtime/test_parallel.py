import time

import pytest

from coartic.warehouse.runtime.parallel import parallel_map


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_order_and_work_stops_with_the_reader(threads):
    started = []

    def square(number):
        started.append(number)
        time.sleep(0.001 * (number % 3))
        return number * number

    assert list(parallel_map(square, range(100), threads)) == [number * number for number in range(100)]
    started.clear()
    results = parallel_map(square, range(10_000), threads)
    assert next(results) == 0
    results.close()
    assert len(started) < 100
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda number: 1 / number, [1, 0], threads))
