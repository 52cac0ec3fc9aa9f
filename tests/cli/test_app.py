"""What every command shares: its usage, and output that cannot be written."""

import re
import shlex
import subprocess
import sys

import pytest
from commands import GAMESEARCH, gamesearch


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("arguments", ["--help", "--version", "analyse connect-three", "risk"])
@pytest.mark.parametrize(
    ("redirect", "cause"), [(">&-", "it is closed"), (">/dev/full", "No space")]
)
def test_output_that_cannot_be_written_is_an_error(arguments, redirect, cause):
    command = f"{shlex.join(GAMESEARCH)} {arguments} {redirect} </dev/null"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 2
    assert re.fullmatch(f"Error: Cannot write the output: {cause}.*\n", done.stderr)


@pytest.mark.parametrize("command", ["match", "tournament", "tree", "check", "replay"])
def test_a_command_without_its_arguments_shows_its_usage(command):
    assert "Missing argument" in gamesearch(command, status=2)
