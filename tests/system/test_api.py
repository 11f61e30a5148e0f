"""The API of a running site, through tools that know only its schema or its guide."""

import importlib
import json
import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.data import PASSWORD
from tests.support.site import RealSite

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
ENV = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
FIRST_RELEASE = ROOT / "tests/bookrec/api/first-release-schema.json"
EXAMPLES = os.environ.get("BOOKREC_TEST_EXAMPLES", "4")


@pytest.fixture(scope="module")
def demo():
    many = dict.fromkeys(["BOOKREC_SIGNUP_RATE", "BOOKREC_REPORT_RATE"], "100000/m")
    with RealSite(BOOKREC_API_RATE="off", **many).serving("--demo") as site:
        yield site
        assert "Traceback" not in site.output


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **{"env": ENV} | options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_guide(demo):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api-guide.md").read_text(), re.S)
    script = "".join(blocks)
    printed = run("bash", "-eo", "pipefail", "-c", script, env=ENV | {"API": f"{demo.url}/api/v1"})
    assert printed.splitlines() == re.findall(r"^# (.*)", script, re.M) != []


def test_a_body_sent_in_chunks(demo):
    def patch(*chunks):
        web = HTTPConnection("127.0.0.1", demo.port)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        web.request("PATCH", "/api/v1/me/", iter(chunks), headers)
        return json.load(web.getresponse())

    token = demo.sign_up()
    assert patch(b'{"visibility":', b" " * 1_000_000, b'"private"}')["visibility"] == "private"
    assert patch(b" " * 2_621_441)["status"] == 413


@pytest.mark.parametrize("name", ["first_release", "current"])
def test_a_generated_client(demo, tmp_path, monkeypatch, name):
    """The client of the first release's schema, and that of today's, do the same work."""
    schema = ["--url", f"{demo.url}/api/v1/schema/"]
    if name == "first_release":
        schema = ["--path", FIRST_RELEASE]
    generated = f"{name}_client"
    options = ["--meta", "none", "--fail-on-warning", "--output-path", tmp_path / generated]
    run("openapi-python-client", "generate", *schema, *options)
    monkeypatch.syspath_prepend(tmp_path)
    package, models = map(importlib.import_module, [generated, f"{generated}.models"])
    client = package.Client(demo.url, httpx_args={"trust_env": False})

    def call(operation, *arguments, **options):
        module = importlib.import_module(f"{generated}.api.{operation}")
        return module.sync(*arguments, client=client, **options)

    token = call("auth.post_signup", body=models.PostSignupNewAccountRequest(name, PASSWORD)).token
    client = package.AuthenticatedClient(demo.url, token, httpx_args={"trust_env": False})
    dune = call("books.get_books", q="dune herbert").results[0]
    assert call("ratings.put_my_rating", dune.id, body=models.ScoreRequest(10)).score == 10
    other = call("following.get_readers_like_me").results[0].reader.username
    assert call("people.put_my_follow", other).status == "approved"
    made = call("collections.post_collections", body=models.CollectionFieldsRequest("Deserts"))
    assert call("collections.put_collection_book", made.id, dune.id).book_count == 1
    assert "Dune" in call("recommendations.get_for_me").results[0].reason
    kinds = {each.kind.value for each in call("sync.get_sync").results}
    assert kinds == {"profile", "entry", "follow", "collection"}
    assert call("screens.get_book", dune.id).my_entry.score == 10
    assert call("screens.get_home").rows[0].kind == "for-you"
    assert call("me.get_me").username == name
    assert call("following.get_feed").results[0].reader.username == other
    assert call("account.get_my_devices").results[0].is_current
    assert call("screens.get_book", 10**9).code == "not-found"


def test_the_schema_can_be_browsed_with_no_outside_host(demo, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{demo.url}/api/v1/docs/")
    page.get_by_text("Get a token for this device").click()
    page.get_by_text("a long passphrase").wait_for()
    assert [url for url in asked if not url.startswith((demo.url, "data:"))] == []


@pytest.mark.parametrize("is_logged_in", [False, True])
def test_schemathesis(demo, tmp_path, is_logged_in):
    options = f"--checks all --seed 1 --max-examples {EXAMPLES} --generation-database none".split()
    if is_logged_in:
        # Not the schema's example of a password, with which the run would delete the account.
        token = demo.sign_up(PASSWORD * 2)
        # Either would revoke the token, and leave the rest of the run logged out.
        options += ["--exclude-operation-id-regex", "post_logout|delete_my_device"]
        options += ["--header", f"Authorization: Bearer {token}"]
    tool = ["schemathesis", "--config-file", ROOT / "schemathesis.toml"]
    run(*tool, "run", f"{demo.url}/api/v1/schema/", *options, cwd=tmp_path)
    assert not is_logged_in or "username" in demo.api("me/", token=token)
