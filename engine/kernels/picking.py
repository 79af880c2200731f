"""Pick and place rows, where each season has its own."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint8

from leaguesweep.engine.arrays import LANES, Ints, Sides, Values
from leaguesweep.engine.kernels.compiling import inlined, kernel
from leaguesweep.engine.kernels.lanes import full
from leaguesweep.engine.kernels.memory import load, prefetch, store


@inlined
def line_up(queue: Ints, waiting: int, first: int, lanes: int) -> int:
    """Add the seasons whose bits are set, and give the queue's new length."""
    while lanes:
        queue[waiting] = first + trailing_zeros(lanes)
        waiting, lanes = waiting + 1, lanes & (lanes - 1)
    return waiting


@kernel
def pick(values: Values, rows: Sides) -> Values:
    layers = values.reshape((-1, *values.shape[-2:]))
    picked = np.empty((len(layers), *rows.shape), values.dtype)
    for layer in range(len(layers)):
        for s in range(0, rows.shape[1], LANES):
            for k in range(len(rows)):
                store(picked, (layer, k, s), load(layers, (layer, load(rows, (k, s)), s)))
                prefetch(layers, (layer, k, s + 2 * LANES))
                prefetch(picked, (layer, k, s + 2 * LANES))
    return picked.reshape(values.shape[:-2] + rows.shape)


@kernel
def put(target: Values, rows: Sides, values: Values) -> None:
    for s in range(0, rows.shape[1], LANES):
        for k in range(len(rows)):
            store(target, (load(rows, (k, s)), s), load(values, (k, s)))
            prefetch(target, (k, s + LANES))
            prefetch(values, (k, s + LANES))


@kernel
def order_of(places: Ints) -> Sides:
    order = np.empty(places.shape, uint8)
    for s in range(0, places.shape[1], LANES):
        for team in range(len(places)):
            store(order, (load(places, (team, s)), s), full(team, uint8))
            prefetch(places, (team, s + LANES))
            prefetch(order, (team, s + 2 * LANES))
    return order


@kernel
def look_up(table: Values, indices: Ints) -> Values:
    found = np.empty(indices.shape, table.dtype)
    for row in range(len(indices)):
        for s in range(0, indices.shape[1], LANES):
            store(found, (row, s), load(table, (load(indices, (row, s)),)))
    return found
