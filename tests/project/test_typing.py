"""The wheel and the sdist, and a separate project that is type-checked against the wheel."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path

import pytest
from pages import ROOT

FOLDERS = ".ci", "benchmarks", "docs", "examples", "src", "tests"
PROJECT = ROOT / "tests/data/typed_project"
FLAGGED = {
    ("wrong.py", number)
    for number, line in enumerate((PROJECT / "wrong.py").read_text("utf-8").splitlines(), 1)
    if line.endswith("# flagged")
}


def run(folder, *command):
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "MYPYPATH")}
    environment["PYRIGHT_PYTHON_IGNORE_WARNINGS"] = "1"  # or it asks online for a newer version
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=300
    )


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project, so that no earlier build can add to this one."""
    folder = tmp_path_factory.mktemp("source")
    for name in FOLDERS:
        leftovers = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(ROOT / name, folder / name, ignore=leftovers)
    for name in "MANIFEST.in", "README.md", "mkdocs.yml", "pyproject.toml":
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    options = ["--no-deps", "--wheel-dir=dist"]
    setuptools = next(iter(distributions(name="setuptools")), None)  # the one that is imported
    if setuptools is not None and int(setuptools.version.split(".")[0]) > 70:
        options.append("--no-build-isolation")  # so that pip need not download setuptools
    done = run(source, sys.executable, "-m", "pip", "wheel", *options, ".")
    assert done.returncode == 0, done.stdout + done.stderr
    [built] = (source / "dist").glob("*.whl")
    return built


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """An interpreter that has the wheel and attrs, and cannot see the checkout."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(paths["purelib"])
    for name in "attr", "attrs":
        shutil.copytree(Path(import_module(name).__file__).parent, Path(paths["purelib"], name))
    return shutil.which("python", path=paths["scripts"])


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(PROJECT, tmp_path / "project")


def test_the_wheel_holds_every_file_of_the_package(wheel):
    expected = {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, package in [
            ("src/gamesearch", "gamesearch"),
            ("examples", "gamesearch/examples"),
        ]
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".typed", ".map", ".txt", ".html", ".css", ".js")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if name.startswith("gamesearch/")} == expected


def test_the_sdist_holds_every_file_of_the_project(source):
    pytest.importorskip("setuptools")
    build = "from setuptools.build_meta import build_sdist; build_sdist('dist')"
    assert run(source, sys.executable, "-c", build).returncode == 0
    with tarfile.open(next((source / "dist").glob("*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    files = (path for name in FOLDERS for path in (source / name).rglob("*"))
    assert {"mkdocs.yml", *(path.relative_to(source).as_posix() for path in files)} <= packed


def test_the_project_runs_and_has_no_casts_or_ignores(python, project):
    done = run(project, python, "right.py")
    assert done.returncode == 0, done.stderr
    for path in project.glob("*.py"):
        assert not re.search(r"\bcast\b|# *(type|pyright|mypy):", path.read_text("utf-8"))


def test_mypy_flags_the_mistakes_and_nothing_else(python, project):
    pytest.importorskip("mypy")
    options = ["--strict", "--python-executable", python, "--cache-dir", os.devnull]
    done = run(project, sys.executable, "-m", "mypy", *options, ".")
    errors = re.findall(r"^(.*?):(\d+): error", done.stdout, re.MULTILINE)
    assert {(name, int(line)) for name, line in errors} == FLAGGED, done.stdout + done.stderr


def test_pyright_flags_the_mistakes_and_nothing_else(python, project):
    pytest.importorskip("pyright")
    (project / "pyrightconfig.json").write_text('{"typeCheckingMode": "strict"}')
    done = run(project, sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", python)
    assert done.returncode == 1, done.stdout + done.stderr
    errors = json.loads(done.stdout)["generalDiagnostics"]
    found = {(Path(each["file"]).name, each["range"]["start"]["line"] + 1) for each in errors}
    assert found == FLAGGED, done.stdout
