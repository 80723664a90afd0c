import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from covey import threads


def test_blas_is_serial_inside_a_map_and_gets_its_threads_back_even_after_a_failure(monkeypatch):
    monkeypatch.setattr(threads, "THREADS", 2)
    monkeypatch.setattr(threads, "_serial_blas", threads._SerialBlas())
    blas = ThreadpoolController().select(user_api="blas")

    def counts(_=None):
        return {each["num_threads"] for each in blas.info()}

    def after_a_nested_map(_):
        threads.parallel_map(counts, range(2))
        return counts()

    with blas.limit(limits=2):
        assert threads.parallel_map(after_a_nested_map, range(3)) == [{1}] * 3
        with pytest.raises(np.linalg.LinAlgError):
            threads.parallel_map(np.linalg.inv, np.zeros((3, 2, 2)))
        assert counts() == {2}
