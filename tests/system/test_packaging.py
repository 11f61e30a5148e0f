"""What is installed runs from outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from tests.support.site import RealSite

ROOT = Path(__file__).parents[2]


def pins(file_name):
    """Without the markers, since a development tool may need a package on more platforms."""
    return {line.partition(" ;")[0] for line in (ROOT / file_name).read_text().splitlines()}


def names(requirements):
    return {Requirement(each).name for each in requirements}


def test_running_needs_none_of_the_development_tools():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    running, developing = pins("requirements.txt"), pins("requirements-dev.txt")
    assert names(project["dependencies"]) <= names(running)
    assert names(project["optional-dependencies"]["dev"]) <= names(developing) - names(running)
    # The tests run on the very versions that a site gets.
    assert running <= developing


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
