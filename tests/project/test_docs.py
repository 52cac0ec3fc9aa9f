"""Every example in the README and the manual, followed as a reader would, in an empty folder.

| Fence | Is |
|---|---|
| `python` | Run after the rest, as one program a page. `print(...)  # text` must print the text |
| `python title="a.py"` | Added to the end of that file, which is then run or imported |
| `diff title="a.py"` | Applied to that file |
| `sh` | Run, with no input, but for the commands that install, test or benchmark |
| `text title="Output"` | All that the last command printed. `...` stands for anything |
| `text title="Output, with exit status 1"` | The same, for a command that must fail |
| `text title="a.tree"` | Saved as that file |
| `text`, `toml` | Not code. TOML must parse |

A `gamesearch` command whose output is not shown is made small, by the options in `SMALL`.
"""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module, metadata
from importlib.util import find_spec

import pytest
from pages import PAGES, ROOT, fences, python_in

import gamesearch

SMALL = {"games": 2, "nodes": 10, "steps": 100}
EXEMPT = re.compile(r"(python3? -m )?(venv|pip|pytest|mkdocs)\b|python3? (-m )?benchmarks\b")
OUTPUT = re.compile(r"Output(?:, with exit status (\d))?")


def commands_in(text):
    for line in text.replace("\\\n", " ").splitlines():
        for command in line.split("&&"):
            words = shlex.split(command.strip().removeprefix(".venv/bin/"), comments=True)
            if words and not EXEMPT.match(" ".join(words)):
                yield [each for word in words for each in without_braces(word)]


def without_braces(word):
    found = re.fullmatch(r"(.*)\{(.*,.*)\}(.*)", word)
    return [found[1] + each + found[3] for each in found[2].split(",")] if found else [word]


def small_options(name):
    entries = metadata.entry_points(group="gamesearch.commands", name=name)
    taken = {option for entry in entries for option in inspect.signature(entry.load()).parameters}
    return [f"--{option}={value}" for option, value in SMALL.items() if option in taken]


def python(folder, *arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def run(folder, words, shown):
    program, *arguments = words
    assert program in ("gamesearch", "python"), f"Nothing runs the command {program}."
    if program == "gamesearch":
        small = small_options(arguments[0]) if shown is None else []
        arguments = ["-m", "gamesearch", *arguments, *small]
    done = python(folder, *arguments)
    output = done.stdout + done.stderr
    if done.returncode and "Graphviz" in output and not shutil.which("dot"):
        pytest.skip("A command on this page needs Graphviz.")
    report = f"{shlex.join(words)} printed:\n{output}"
    status = shown and OUTPUT.fullmatch(shown.title)[1]
    assert done.returncode == int(status or 0), report
    assert "Traceback" not in output, report
    if shown is not None:
        pattern = ".*".join(map(re.escape, " ".join(shown.text.split()).split("...")))
        assert re.fullmatch(pattern, " ".join(output.split())), report


def patch(path, diff):
    lines, text = diff.splitlines(), path.read_text("utf-8")
    old = "".join(f"{line[1:]}\n" for line in lines if not line.startswith("+"))
    new = "".join(f"{line[1:]}\n" for line in lines if not line.startswith("-"))
    assert text.count(old) == 1, f"The diff does not fit {path.name}."
    path.write_text(text.replace(old, new), "utf-8")


def follow(page, folder):
    blocks, unrun = fences(page), set()
    outputs = {n - 1: each for n, each in enumerate(blocks) if OUTPUT.fullmatch(each.title or "")}
    for number, (kind, title, text) in enumerate(blocks):
        if kind == "sh":
            commands = list(commands_in(text))
            for words in commands:
                run(folder, words, outputs.pop(number, None) if words is commands[-1] else None)
                unrun -= {word.partition(":")[0] for word in words}
        elif kind == "diff" and title:
            patch(folder / title, text)
        elif kind == "toml":
            tomllib.loads(text)
        else:
            assert kind in ("python", "text"), f"Nothing runs a fence of the kind {kind!r}."
            if title and not OUTPUT.fullmatch(title):
                with (folder / title).open("a", encoding="utf-8") as file:
                    file.write("\n\n" * bool(file.tell()) + text)
                unrun |= {title} if kind == "python" else set()
    assert not outputs, "An output follows no command."
    for title in sorted(unrun):
        run(folder, ["python", "-c", f"import {title.removesuffix('.py')}"], None)
    if source := python_in(page):
        done = python(folder, "-c", source)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        assert done.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", source)


@pytest.mark.parametrize("page", [p for p in PAGES if fences(p)], ids=lambda page: page.name)
def test_the_examples_do_what_they_say(page, tmp_path):
    if "import torch" in python_in(page) and find_spec("torch") is None:
        pytest.skip("This page needs PyTorch, which is too large for the extra `dev`.")
    (tmp_path / "docs/images").mkdir(parents=True)  # as in a clone
    follow(page, tmp_path)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```py\n1\n```", "kind 'py'"),
        ("```\n1\n```", "kind ''"),
        ("- item\n\n    ~~~bash\n    ls\n    ~~~", "kind 'bash'"),
        ("```python linenums='1'\n1\n```", "kind"),
        ("```sh\npip install . && make\n```", "command make"),
        ("```python\nprint(1)  # 2\n```", "'2'"),
        ('```python title="a.py"\n1 / 0\n```', "ZeroDivisionError"),
        ('```sh\npython -c "print(1)"\n```\n```text title="Output"\n2\n```', r"printed:\s+1"),
        ('```text title="Output"\n2\n```', "follows no command"),
    ],
)
def test_an_example_that_is_wrong_or_would_be_skipped_fails(text, complaint, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    with pytest.raises(AssertionError, match=complaint):
        follow(page, tmp_path)


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    listed = re.findall(r"::: gamesearch\.(\w+)\n", reference)
    assert {*listed, "Minimax"} == set(gamesearch.__all__)
    assert all(hasattr(gamesearch, name) for name in gamesearch.__all__)
    adapters = [f"adapters.{name}" for name in ("chess", "easyai", "openspiel")]
    for name in "cli", "files", "trees", "testing", "testing.strategies", *adapters:
        listed = re.findall(rf"::: gamesearch\.{name}\.(\w+)\n", reference)
        assert set(listed) == set(import_module(f"gamesearch.{name}").__all__), name
    for name in "connect_three", "kuhn", "oh_hell", "pig", "risk":
        listed = re.findall(rf"::: examples\.{name}\.(\w+)\n", reference)
        exported = import_module(f"gamesearch.examples.{name}").__all__
        constants = [each for each in exported if each.isupper() and f"`{each}`" in reference]
        assert {*listed, *constants} == set(exported), name


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text("utf-8"))
    assert set(listed) == {page.name for page in PAGES[1:]}
