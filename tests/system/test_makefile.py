import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
AS_INTEL_MAC = """
import platform
platform.system, platform.machine = lambda: "Darwin", lambda: "x86_64"
"""


def test_an_intel_mac_is_told_what_works_before_anything_is_installed(tmp_path):
    for name in ("Makefile", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("requirements.txt", "pyproject.toml"):
        (tmp_path / name).touch()
    (tmp_path / "sitecustomize.py").write_text(AS_INTEL_MAC)
    done = subprocess.run(
        ["make", "install", f"PYTHON={sys.executable}"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PIP_NO_INDEX": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode and "On an Intel Mac, run the container" in done.stderr
    assert not (tmp_path / ".venv").exists()
