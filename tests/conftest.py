import json
import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, Phase, settings

from cfsim.cli.main import execute

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["PYTHONHASHSEED"] = "0"  # for the workers: it spares each run its second process
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking would compile again and again
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(folder, capsys):
    """Run a command in this process, in an empty folder. Text is split at spaces."""

    def run(line, *words):
        capsys.readouterr()
        status = execute([*line.split(), *map(str, words)])
        out, err = capsys.readouterr()
        err = "".join(text for text in err.splitlines(True) if not text.startswith("Compiling"))
        return Ran(status, out, err)

    return run


@pytest.fixture
def browser():
    """Headless Chromium."""
    from playwright.sync_api import sync_playwright

    names = "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    flags = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    is_root = getattr(os, "geteuid", lambda: 1)() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=flags, chromium_sandbox=not is_root
        )
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that fails the test on a script error or a request for a URL."""
    opened, problems = browser.new_page(), []
    opened.on("pageerror", problems.append)
    opened.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))
    yield opened
    assert not problems
