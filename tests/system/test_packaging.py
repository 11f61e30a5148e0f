"""What is installed runs from outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.site import RealSite

ROOT = Path(__file__).parents[2]


def wheel(folder):
    return next(WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"]))


def git_url(folder):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_the_demo(tmp_path, source):
    target = tmp_path / "installed"
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source(tmp_path)], check=True)
    # A bare environment that borrows our libraries, but not the link to the checkout.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    program = [tmp_path / "env/bin/python", target / "bin/bookrec"]
    site = RealSite(program, PYTHONPATH=f"{target}:{sysconfig.get_path('purelib')}")
    with site.serving("--demo"):
        assert "Top rated" in site.fetch("/")
        assert ".cover" in site.fetch("/static/css/covers.css")
