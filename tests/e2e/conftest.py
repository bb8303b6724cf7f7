import pytest
from docker_engine import temporary_engine
from harness import SANITIZED
from page_helpers import chromium, load


@pytest.fixture(scope="session")
def engine():
    """The tests' own Docker engine, which has the image `busybox`."""
    if SANITIZED:
        pytest.skip("containers run the program, and sanitizer builds are not static")
    with temporary_engine() as started:
        started.add_busybox()
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens HTML as a file. The test fails if the page throws, or asks for anything else."""
    problems = []

    def open_html(html, **options):
        path = tmp_path / "page.html"
        path.write_text(html, encoding="utf-8")
        return load(browser, path, problems, **options)

    yield open_html
    for context in browser.contexts:
        context.close()
    assert problems == []
