"""One Parquet file of a run, written atomically. Its name gives its deals and checksum."""

import base64
import json
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.errors import Argument, CfsimError
from cfsim.files.documents import LARGEST_DOCUMENT, as_plain, as_typed
from cfsim.files.text import read_bytes
from cfsim.files.writing import write_whole
from cfsim.runs.batches import Batch
from cfsim.runs.tally import Tally
from cfsim.storage import upgrades
from cfsim.storage.game_rows import game_columns
from cfsim.storage.manifest import Manifest

_NAME = re.compile(r"part-(\d{12})-(\d{12})-([0-9a-f]{8})\.parquet")


class Footer(msgspec.Struct):
    tally: dict[str, Any]
    seconds: float
    run: str
    """The manifest's stamp."""
    first_deal: int
    choices: str = ""
    """The text of a `ChoiceLog`, compressed and in Base64; or nothing, if none was kept."""


@dataclass(frozen=True)
class Part:
    path: Path
    deals: range
    checksum: int

    def footer(self, stamp: str, seems_to_match: Callable[[], bool]) -> Footer:
        """Read the whole part, to see that it is undamaged. The arguments serve `upgrades`."""
        stored = json.loads(self._open().metadata.metadata[b"cfsim"])
        return as_typed(
            upgrades.footer(stored, stamp, self.deals.start, seems_to_match), Footer, self.path
        )

    def sums(self) -> tuple[Tally, float]:
        """Read its tally and the seconds that it took, and none of its rows."""
        from pyarrow import parquet

        stored = json.loads(parquet.read_metadata(self.path).metadata[b"cfsim"])
        return Tally.from_dict(stored["tally"]), stored["seconds"]

    def scores(self, players: int) -> Array:
        """Read the scores, by rotation, seat and deal."""
        column = self._open().read(["score"]).column(0).to_numpy()
        return np.asarray(column.reshape(-1, players, players).transpose(1, 2, 0))

    def choices(self, players: int) -> list[str] | None:
        """Read the line of choices of each row, if they were kept."""
        packed = json.loads(self._open().metadata.metadata[b"cfsim"]).get("choices")
        if not packed:
            return None
        with suppress(ValueError, TypeError, zlib.error):
            text = zlib.decompressobj().decompress(base64.b64decode(packed), LARGEST_DOCUMENT)
            *lines, rest = text.decode().split("\n")
            if len(lines) == len(self.deals) * players**2 and not rest:
                return lines
        raise self._damaged()

    def _damaged(self) -> CfsimError:
        return CfsimError(
            f"{self.path} is damaged. Delete it, and ",
            Argument("resume", True),
            " will play its deals again.",
        )

    def _open(self) -> Any:
        from pyarrow import BufferReader, parquet

        if zlib.crc32(content := read_bytes(self.path, LARGEST_DOCUMENT)) != self.checksum:
            raise self._damaged()
        return parquet.ParquetFile(BufferReader(content))


def parts_in(folder: Path) -> list[Part]:
    names = ((path, _NAME.fullmatch(path.name)) for path in sorted(folder.iterdir()))
    return [Part(p, range(int(m[1]), int(m[2])), int(m[3], 16)) for p, m in names if m]


def write_part(folder: Path, manifest: Manifest, batch: Batch) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    # From buffers, because `pa.array` would import pandas, which is slow to load.
    arrays = {
        name: pa.Array.from_buffers(pa.from_numpy_dtype(v.dtype), len(v), [None, pa.py_buffer(v)])
        for name, v in game_columns(manifest.setup, batch.deals, batch.scores).items()
    }
    texts = [label.encode() for label in manifest.setup.labels]
    ends = pa.py_buffer(np.cumsum([0, *map(len, texts)], dtype=np.int32))
    labels = pa.StringArray.from_buffers(len(texts), ends, pa.py_buffer(b"".join(texts)))
    arrays["strategy"] = pa.DictionaryArray.from_arrays(arrays["strategy"], labels)
    table = pa.Table.from_arrays(list(arrays.values()), list(arrays))
    sink = pa.BufferOutputStream()
    delta = dict.fromkeys(["game", "deal", "seat", "score"], "DELTA_BINARY_PACKED")
    options = {"use_dictionary": ["strategy", "win"], "column_encoding": delta}
    footer = Footer(batch.tally.to_dict(), batch.seconds, manifest.stamp, batch.deals.start)
    if batch.choices:
        footer.choices = _packed(batch.choices)
    with parquet.ParquetWriter(
        sink, table.schema, compression="none", write_statistics=False, **options
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"cfsim": json.dumps(as_plain(footer))})
    content = bytes(sink.getvalue())
    name = f"part-{batch.deals.start:012}-{batch.deals.stop:012}-{zlib.crc32(content):08x}"
    write_whole(folder / f"{name}.parquet", content)


def _packed(choices: str) -> str:
    """Use Huffman coding alone, since long sequences of choices hardly ever recur."""
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return base64.b64encode(packer.compress(choices.encode()) + packer.flush()).decode()
