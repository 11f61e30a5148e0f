"""A site whose user can write nowhere but in the data folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
CODE = """
import bookrec.urls, bookrec.wsgi, matplotlib.font_manager, recommender.engine.best
print(recommender.engine.best.__file__)
"""


def test_a_read_only_install_starts(tmp_path):
    installed, home, data = tmp_path / "installed", tmp_path / "home", tmp_path / "data"
    for name in ("bookrec", "catalog", "recommender", "static", "templates"):
        shutil.copytree(ROOT / name, installed / name, ignore=shutil.ignore_patterns("__pycache__"))
    home.mkdir()
    subprocess.run(["chmod", "-R", "a-w", installed, home], check=True)
    # Root may write anywhere, unless it gives up its powers.
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    done = subprocess.run(
        [*powerless, sys.executable, "-m", "bookrec", "shell", "-v0", "-c", CODE],
        env={"HOME": home, "BOOKREC_DATA_DIR": data, "PATH": os.environ["PATH"]},
        cwd=installed,
        capture_output=True,
        text=True,
    )
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(str(installed))
    assert list((data / "compiled").glob("engine_*"))
