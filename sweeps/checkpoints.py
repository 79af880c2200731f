"""When a run to a precision looks at its results."""

from collections.abc import Iterator

FIRST_CHECKPOINT = 1024


def checkpoints(cap: int) -> Iterator[int]:
    """1,024, 1,536, 2,048, 3,072 and so on.

    A run to a precision looks at these, so where it stops depends on the seasons alone.
    """
    for doublings in range(32):
        for seasons in FIRST_CHECKPOINT << doublings, 3 * FIRST_CHECKPOINT // 2 << doublings:
            yield min(seasons, cap)
            if seasons >= cap:
                return
