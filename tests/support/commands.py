"""Running the command line through real pipes."""

import subprocess
import sys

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
