from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from bookrec.runtime import datadir


@pytest.mark.parametrize("content", [None, "", "\n"])
def test_all_who_start_together_get_one_new_key(tmp_path, content):
    if content is not None:
        (tmp_path / "secret-key").write_text(content)
    with ThreadPoolExecutor(8) as pool:
        [key] = set(pool.map(datadir.secret_key, [tmp_path] * 8))
    assert len(key) >= 50 and datadir.secret_key(tmp_path) == key


def test_a_key_is_kept_exactly(tmp_path):
    (tmp_path / "secret-key").write_text("the operator's own\n")
    assert datadir.secret_key(tmp_path) == "the operator's own\n"


def test_a_key_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "secret-key").mkdir()
    with pytest.raises(ImproperlyConfigured, match="secret-key"):
        datadir.secret_key(tmp_path)
