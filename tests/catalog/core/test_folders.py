import shutil
import threading

from django.core.files.storage import default_storage

from catalog.core import folders
from tests.support.services import wait_until


def test_requests_go_on_while_a_slow_download_lasts(site, monkeypatch):
    with folders.writing("builds") as draft:
        (draft / "part").write_text("whole")
    shutil.rmtree(site / "builds")
    arrived, opened, open_file = threading.Event(), [], default_storage.open

    def open_slowly(path):
        opened.append(path)
        arrived.wait(60)
        return open_file(path)

    monkeypatch.setattr(default_storage, "open", open_slowly)
    monkeypatch.setattr(folders, "_is_for_requests", True)
    monkeypatch.setattr(folders, "PATIENCE_SECONDS", 0.1)
    assert [folders.fetch("builds", draft.name) for _ in range(3)] == [None] * 3
    arrived.set()
    assert (wait_until(lambda: folders.fetch("builds", draft.name)) / "part").read_text() == "whole"
    assert len(opened) == 1
