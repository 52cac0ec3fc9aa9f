"""The frame of a binary file that is read whole: its kind, its version, a header and a body."""

import struct
import zlib
from pathlib import Path

from attrs import frozen

from gamesearch.errors import FormatError, shown
from gamesearch.files import AnyPath, as_path, check_replaceable_kind, check_version

_NUMBERS = struct.Struct("<III")  # the version, the header's length, and a checksum of the rest


@frozen
class BinaryFormat:
    kind: str  # such as "a strategy"
    version: int
    remedy: str  # for a damaged file

    @property
    def magic(self) -> bytes:
        """As in PNG, it shows if a file was taken for text."""
        return b"\x89gamesearch %s\r\n\x1a\n" % self.kind.split()[-1].encode()

    def check_destination(self, path: Path) -> None:
        check_replaceable_kind(path, self.magic, self.kind)

    def encoded(self, header: bytes, body: bytes) -> list[bytes]:
        checksum = zlib.crc32(body, zlib.crc32(header))
        return [self.magic, _NUMBERS.pack(self.version, len(header), checksum), header, body]

    def read(self, path: AnyPath) -> tuple[bytes, str]:
        """Its bytes, and its name for messages. A file of another kind is not read to the end."""
        name = shown(str(as_path(path)), 120)
        try:
            with as_path(path).open("rb") as file:
                if (data := file.read(len(self.magic))) == self.magic:
                    data += file.read()
        except OSError as error:
            raise FormatError(f"Cannot read {name}: {error.strerror}.") from None
        return data, name

    def decoded(self, data: bytes, name: str) -> tuple[memoryview, memoryview]:
        """The header and the body."""
        if not data.startswith(self.magic):
            raise FormatError(
                f"{name} is not {self.kind} that gamesearch saved, or it was changed as if it "
                f"were text. {self.remedy}"
            )
        if len(data) < (start := len(self.magic) + _NUMBERS.size):
            raise self.damaged(name)
        version, length, checksum = _NUMBERS.unpack_from(data, len(self.magic))
        check_version(name, self.kind, version, self.version)
        if zlib.crc32(rest := memoryview(data)[start:]) != checksum or length > len(rest):
            raise self.damaged(name)
        return rest[:length], rest[length:]

    def damaged(self, name: str) -> FormatError:
        return FormatError(f"{name} is damaged. {self.remedy}")
