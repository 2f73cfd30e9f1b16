"""Finding the files that mention a key, without an index that would have to be loaded."""

import zlib
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate

_WIDTH = array("I").itemsize
_SCANS_BEFORE_INDEXING = 200


def code_of(key: str) -> int:
    """Two keys may share a code, which costs a needless look and nothing else."""
    return zlib.crc32(key.encode("utf-8", "surrogatepass"))


def pack(keys: Iterable[str]) -> bytes:
    return array("I", set(map(code_of, keys))).tobytes()


class Postings:
    """Searches the packed codes of all files as bytes, and builds an index if it is used a lot."""

    def __init__(self, packed: Mapping[str, bytes]) -> None:
        self._paths = list(packed)
        self._ends = list(accumulate(map(len, packed.values())))
        self._data = b"".join(packed.values())
        self._scans = 0
        self._index: dict[int, list[str]] | None = None

    def files(self, key: str) -> list[str]:
        return self.files_with(code_of(key))

    def files_with(self, code: int) -> list[str]:
        if self._index is None:
            if self._scans < _SCANS_BEFORE_INDEXING:
                self._scans += 1
                return self._scan(code)
            index = defaultdict(list)
            for path, codes in self._codes():
                for known in codes:
                    index[known].append(path)
            self._index = index
        return self._index.get(code, [])

    def files_with_any(self, keys: Iterable[str]) -> set[str]:
        wanted = set(map(code_of, keys))
        if len(wanted) < 10:
            return {path for code in wanted for path in self._scan(code)}
        return {path for path, codes in self._codes() if not wanted.isdisjoint(codes)}

    def _scan(self, code: int) -> list[str]:
        needle, found, at = array("I", [code]).tobytes(), [], -1
        while (at := self._data.find(needle, at + 1)) >= 0:
            if at % _WIDTH == 0:
                found.append(self._paths[bisect_right(self._ends, at)])
        return found

    def _codes(self) -> Iterable[tuple[str, Iterable[int]]]:
        view = memoryview(self._data)
        for path, start, end in zip(self._paths, [0, *self._ends], self._ends, strict=False):
            yield path, view[start:end].cast("I")
