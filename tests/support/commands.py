"""Running the commands, through real pipes or in this process."""

import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from unittest.mock import patch

GAMESEARCH = [sys.executable, "-m", "gamesearch"]


def gamesearch(*arguments, keys="", status=0, **options):
    """What it printed, and then its errors."""
    keys = keys if isinstance(keys, bytes) else keys.encode()
    command = [*GAMESEARCH, *map(str, arguments)]
    done = subprocess.run(command, input=keys, capture_output=True, timeout=120, **options)
    output = (done.stdout + done.stderr).decode()
    assert done.returncode == status, output
    assert "Traceback" not in output
    return output


def typed(keys, command, *arguments, **options):
    """What a command's function prints for these answers, which are split at commas."""
    answers, output = StringIO("".join(f"{key.strip()}\n" for key in keys.split(","))), StringIO()
    with patch("sys.stdin", answers), redirect_stdout(output):
        command(*arguments, **options)
    return output.getvalue()
