import compileall
import os
import random
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("GAMESEARCH_EXAMPLES", "200")),
    suppress_health_check=list(HealthCheck),
)
# A shell that starts the tests in the background has them ignore Ctrl-C, which some of them send.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["PYTHONIOENCODING"] = "utf-8"  # of the commands' pipes, which on Windows would not be
settings.load_profile("seeded")
pytest.register_assert_rewrite("commands", "sabotage")


def pytest_sessionstart(session):
    """Many tests start Python. Where it may not write bytecode, each would compile the library."""
    compileall.compile_dir(session.config.rootpath / "src", quiet=2)


@pytest.fixture(scope="session", autouse=True)
def _private_cache():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAMESEARCH_CACHE_DIR", folder)
        yield


@pytest.fixture(autouse=True)
def _seeded():
    """Some faulty games and agents draw from `random`. Unseeded, they may behave well by luck."""
    random.seed(0)
