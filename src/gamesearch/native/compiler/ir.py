"""Writing one function of LLVM's IR, as text."""

import struct
from collections.abc import Sequence

from attrs import define, field

UNLIKELY = "!prof !0"
ZEROS = {"double": "0.0", "ptr": "null"}


@define(eq=False)
class Block:
    name: str
    phis: list[tuple[str, str, list[tuple[str, "Exit"]]]] = field(factory=list)
    lines: list[str] = field(factory=list)
    ending: str = ""


@define(eq=False)
class Exit:
    """Where control leaves for a join. Conversions may still be added there, in more blocks."""

    block: Block


class Builder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.block = self.new_block()
        self._registers = 0

    def new_block(self) -> Block:
        self.blocks.append(Block(f"b{len(self.blocks)}"))
        return self.blocks[-1]

    def register(self) -> str:
        self._registers += 1
        return f"%r{self._registers}"

    def emit(self, instruction: str) -> str:
        result = self.register()
        self.block.lines.append(f"{result} = {instruction}")
        return result

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def jump(self, target: Block) -> None:
        self.block.ending = f"br label %{target.name}"

    def branch(self, condition: str, *, rare: bool = False) -> tuple[Block, Block]:
        yes, no = self.new_block(), self.new_block()
        weights = f", {UNLIKELY}" if rare else ""
        self.block.ending = f"br i1 {condition}, label %{yes.name}, label %{no.name}{weights}"
        return yes, no

    def select(self, condition: str, leaf: str, yes: str, no: str) -> str:
        return yes if yes == no else self.emit(f"select i1 {condition}, {leaf} {yes}, {leaf} {no}")

    def negate(self, condition: str) -> str:
        return self.emit(f"xor i1 {condition}, true")

    def all_of(self, conditions: Sequence[str]) -> str:
        result = conditions[0] if conditions else "true"
        for condition in conditions[1:]:
            result = self.emit(f"and i1 {result}, {condition}")
        return result

    def text(self) -> str:
        lines = []
        for block in self.blocks:
            lines.append(f"{block.name}:")
            for result, leaf, sources in block.phis:
                pairs = ", ".join(f"[{value}, %{way.block.name}]" for value, way in sources)
                lines.append(f"{result} = phi {leaf} {pairs}")
            lines += block.lines
            lines.append(block.ending or "unreachable")
        return "\n".join(lines)


def zero(leaf: str) -> str:
    return ZEROS.get(leaf, "zeroinitializer" if leaf[0] == "<" else "0")


def double(value: float) -> str:
    return "0x" + struct.pack(">d", value).hex()


def typed(leaves: Sequence[str], values: Sequence[str]) -> list[str]:
    return [f"{leaf} {value}" for leaf, value in zip(leaves, values, strict=True)]
