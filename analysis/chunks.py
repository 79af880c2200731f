"""Deal the rows of the stored parts out to the chunks that the SQL takes in turn, reading each part once."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

BYTES_AT_ONCE = 64_000_000


def gathered(parts: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    batches, size = [], 0
    for part in parts:
        batches += (own := part.select(schema.names)).to_batches()
        if (size := size + own.nbytes) > BYTES_AT_ONCE:
            yield pa.Table.from_batches(batches, schema)
            batches, size = [], 0
    if batches:
        yield pa.Table.from_batches(batches, schema)


def rows_by_chunk(
    parts: Iterable[pa.Table], schema: pa.Schema, chunks: pa.Table, scratch: Path | None
) -> Iterator[tuple[int, pa.RecordBatchReader]]:
    """`chunks` has each `cell_id`, in order, with its `chunk`. Meanwhile the rows wait in a file in `scratch`."""
    ids, chunk_of = chunks["cell_id"].to_numpy(), chunks["chunk"].to_numpy()
    if not chunk_of.any():
        batches = (batch for rows in gathered(parts, schema) for batch in rows.to_batches())
        yield 0, pa.RecordBatchReader.from_batches(schema, batches)
        return
    with tempfile.TemporaryFile(dir=scratch) as file:
        numbers, written = defaultdict[int, list[int]](list), 0
        with pa.ipc.new_file(file, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
            for rows in gathered(parts, schema):
                # A cell beyond the sweep goes with a neighbour, and the SQL leaves it out.
                owners, whole = chunk_of.take(np.searchsorted(ids, rows["cell_id"]), mode="clip"), rows.combine_chunks()
                for chunk in np.unique(owners).tolist():
                    for batch in whole.take(np.flatnonzero(owners == chunk)).to_batches():
                        writer.write_batch(batch)
                        numbers[chunk].append(written)
                        written += 1
        reader = pa.ipc.open_file(file)
        for chunk, own in sorted(numbers.items()):
            yield chunk, pa.RecordBatchReader.from_batches(schema, map(reader.get_batch, own))
