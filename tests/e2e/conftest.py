import pytest
from docker_engine import temporary_engine
from harness import SANITIZED


@pytest.fixture(scope="session")
def engine():
    """The tests' own Docker engine, which has the image `busybox`."""
    if SANITIZED:
        pytest.skip("containers run the program, and sanitizer builds are not static")
    with temporary_engine() as started:
        started.add_busybox()
        yield started
