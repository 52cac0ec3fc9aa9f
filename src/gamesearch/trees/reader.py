"""What the readers of both formats do alike."""

import re
from abc import ABC, abstractmethod

from gamesearch.errors import UsageError
from gamesearch.trees import limits
from gamesearch.trees.layout import Builder, Layout
from gamesearch.trees.scanner import Scanner


class Reader(ABC):
    def __init__(self, tokens: re.Pattern[str], source: str, name: str) -> None:
        self.scanner = Scanner(tokens, source, name)
        self.blamed = 0  # where an error from the builder belongs
        self._builder = Builder()

    def layout(self) -> Layout:
        try:
            if self._is_huge(self.scanner.source):
                raise limits.too_many_nodes()
            return self._read()
        except UsageError as flaw:
            raise self.scanner.error(flaw, self.blamed) from None

    @abstractmethod
    def _is_huge(self, source: str) -> bool:
        """By counting marks, which is far quicker than reading up to the limit."""

    @abstractmethod
    def _read(self) -> Layout: ...
