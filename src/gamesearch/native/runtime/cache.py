"""Machine code on disk. The cache only saves time, so any trouble with it is a miss.

A file is a line that names the format, a checksum of its key and its code, and then the code.
"""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

MOST_BYTES = 100 * 10**6
_HEADER = b"gamesearch machine code 1\n"
_SUFFIX = ".gscode"
_CHECKSUM_BYTES = 32


def folder() -> Path:
    if chosen := os.environ.get("GAMESEARCH_CACHE_DIR"):
        return Path(chosen)
    if shared := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(shared) / "gamesearch"
    return platformdirs.user_cache_path("gamesearch")


def read(key: str) -> bytes | None:
    path = _path(key)
    with suppress(OSError):
        data = path.read_bytes()
        code = data[len(_HEADER) + _CHECKSUM_BYTES :]
        if data == _contents(path, code):
            with suppress(OSError):
                path.touch()  # the files that have gone unused the longest are the first to go
            return code
    return None


def write(key: str, code: bytes) -> None:
    path = _path(key)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=_SUFFIX, delete=False) as file:
            file.write(_contents(path, code))
        Path(file.name).replace(path)
        _trim(path.parent)


def _path(key: str) -> Path:
    return folder() / (hashlib.sha256(key.encode()).hexdigest() + _SUFFIX)


def _contents(path: Path, code: bytes) -> bytes:
    return _HEADER + hashlib.sha256(path.name.encode() + code).digest() + code


def _trim(directory: Path) -> None:
    files = [(path.stat(), path) for path in directory.glob(f"*{_SUFFIX}")]
    total = 0
    for status, path in sorted(files, key=lambda file: file[0].st_mtime, reverse=True):
        total += status.st_size
        if total > MOST_BYTES:
            path.unlink(missing_ok=True)
