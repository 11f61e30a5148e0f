"""The real text model, from its installation to its removal."""

import io
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from django.contrib.auth.models import Permission
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from catalog.books.models import Book
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.workflows.setup import issue_setup_token
from recommender.building import schedule, tidying
from recommender.engine.similar.text_matches import neighbours_by_content
from recommender.models import TextModel
from recommender.serving.current import CurrentBuild
from recommender.text import job
from recommender.text.books import is_english
from recommender.text.encoder import Encoder
from tests.support import data

ROOT = Path(__file__).parents[3]
PAGE = "/admin/recommender/textmodel/"
HEADER = ["ISBN", "Title", "Author", "Description", "Language"]
# The books of a pair have no telling word in common.
BOOKS = [
    ("Far Orbit", "Astronauts steer their rocket to a distant planet and meet aliens."),
    ("Starfall", "A spaceship crew explores the galaxy and finds extraterrestrial life."),
    ("Crust", "Recipes for baking bread, cakes and pastry at home."),
    ("The Oven", "A cookbook of loaves, pies and desserts from a chef's kitchen."),
    ("Cold Trail", "A detective hunts the murderer of a banker."),
    ("The Alibi", "A police inspector investigates a homicide and chases the killer."),
    ("Le Jardin", "Un guide pour cultiver les roses et les légumes dans le potager."),
    ("Untold", ""),
]


def import_books(books=BOOKS, rebuild=False):
    rows = [
        (data.code(at), title, f"Ann {title}", text, "") for at, (title, text) in enumerate(books)
    ]
    data.import_files(data.table(HEADER, *rows), rebuild=rebuild)


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def alike(title):
    build = CurrentBuild.now()
    found = neighbours_by_content(build.arrays, build.numbers([data.book(title).id])[0])
    return [book.title for book in Book.objects.in_order(build.ids(found.books))]


def let_the_worker_finish():
    while Job.objects.unfinished().exists() or schedule.is_due():
        if schedule.is_due():
            queue.enqueue(schedule.JOB_KIND, {"only_if_changed": True})
        data.run_jobs()


@pytest.fixture
def installed(site, text_model):
    import_books()
    command("install_model", text_model)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the model is given from here on."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, new: texts.extend(new) or encode(self, new))
    return texts


def test_the_model_finds_books_that_share_no_word_until_it_is_removed(site, text_model):
    import_books(rebuild=True)
    assert alike("Far Orbit") == []
    assert "Installed Xenova/all-MiniLM-L6-v2" in command("install_model")
    assert [alike(title) for title in ("Far Orbit", "Crust", "The Alibi", "Le Jardin")] == [
        ["Starfall"],
        ["The Oven"],
        ["Cold Trail"],
        [],
    ]
    assert TextModel.objects.get().book_count == 6
    command("install_model", "--remove")
    assert alike("Far Orbit") == []
    assert default_storage.listdir("text-model") == ([], [])


def test_only_new_text_is_encoded_and_on_any_machine(installed, site, text_model, encoded):
    shutil.rmtree(site / "text-model")
    command("install_model", text_model)
    command("rebuild")
    assert encoded == []
    shutil.rmtree(site / "text-model")
    import_books([*BOOKS[:-1], ("Untold", BOOKS[0][1])], rebuild=True)
    assert len(encoded) == 1
    assert "Untold" in alike("Far Orbit")


def test_the_first_lists_do_not_wait_for_the_model(site, text_model, encoded):
    command("install_model", text_model)
    import_books()
    queue.run(queue.enqueue(schedule.JOB_KIND, {}).id)
    assert (alike("Crust"), encoded) == ([], [])
    data.run_jobs()
    assert not schedule.is_up_to_date()
    command("rebuild", "--quick")
    assert alike("Crust") == ["The Oven"]


def test_a_job_that_is_stopped_keeps_its_work(site, text_model, encoded, monkeypatch):
    command("install_model", text_model)
    import_books()
    monkeypatch.setattr(job, "SAVE_EVERY", 2)

    def stop_after_four(activity, share):
        if len(encoded) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        queue.run(queue.enqueue_once("text_model").id, stop_after_four)
    data.run_jobs()
    assert len(encoded) == TextModel.objects.get().book_count == 6


def test_a_damaged_model_stops_no_rebuild(installed, site, text_model, operator):
    (site / "files" / "text-model" / f"{TextModel.objects.get().folder}.zip").write_bytes(b"?")
    shutil.rmtree(site / "text-model")
    import_books([*BOOKS, ("Stitch", "Patterns for knitting socks.")])
    assert "missing or damaged" in command("rebuild")
    assert alike("Far Orbit") == ["Starfall"]
    data.run_jobs()
    assert "Download and install" in operator.get(PAGE).text
    command("install_model", text_model)
    assert TextModel.objects.get().book_count == 7


def test_lost_vectors_are_made_again_and_tidying_spares_them(installed, site, monkeypatch):
    default_storage.delete(f"text-model/{TextModel.objects.get().vectors_folder}.zip")
    shutil.rmtree(site / "text-model")
    command("rebuild")
    assert alike("Crust") == ["The Oven"]
    monkeypatch.setattr(tidying, "UNCLAIMED_LIFE", -tidying.UNCLAIMED_LIFE)
    tidying.tidy()
    assert len(default_storage.listdir("text-model")[1]) == 2


def test_what_is_no_model_is_refused_and_the_old_one_stays(installed, text_model, tmp_path):
    before, folder = TextModel.objects.values().get(), tmp_path / "model"

    def refusal(source):
        with pytest.raises(CommandError) as caught:
            command("install_model", source)
        return str(caught.value)

    assert "Name a folder" in refusal(folder)
    assert "neither a folder nor the name" in refusal("no such/model/at all")
    folder.mkdir()
    assert "no tokenizer.json" in refusal(folder)
    shutil.copy(text_model / "tokenizer.json", folder)
    assert "none of these files" in refusal(folder)
    (folder / "model.onnx").write_bytes(b"cut short")
    assert "damaged" in refusal(folder)
    assert TextModel.objects.values().get() == before


def test_a_hub_that_lacks_the_model_gives_a_clear_error(tmp_path):
    class Empty(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Empty) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        # The hub's address is read when its client is imported.
        places = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        places |= {"BOOKREC_DATA_DIR": str(tmp_path), "HF_HOME": str(tmp_path / "hub")}
        arguments = [sys.executable, "manage.py", "install_model"]
        result = subprocess.run(arguments, cwd=ROOT, env=places, capture_output=True, text=True)
        hub.shutdown()
    assert result.returncode == 1
    assert "The download failed" in result.stderr and "Traceback" not in result.stderr


def test_one_button_installs_and_another_removes(site, operator, text_model):
    import_books(rebuild=True)
    assert "23 MB from huggingface.co" in operator.get(PAGE).text
    for _ in range(2):
        operator.post(PAGE, {"install": "1"})
    assert Job.objects.unfinished().count() == 1
    let_the_worker_finish()
    assert "has read 6 books" in operator.get(PAGE).text
    assert alike("Crust") == ["The Oven"]
    for _ in range(2):
        assert "has no text model" in operator.post(PAGE, {"remove": "1"}, follow=True).text
    let_the_worker_finish()
    assert alike("Crust") == []


def test_staff_who_may_only_look_cannot_install(reader, reader_client):
    reader.is_staff = True
    reader.save()
    reader.user_permissions.add(Permission.objects.get(codename="view_textmodel"))
    assert "Download and install" not in reader_client.get(PAGE).text
    assert reader_client.post(PAGE, {"install": "1"}).status_code == 403


@pytest.mark.parametrize("agrees", [False, True])
def test_first_start_offers_it_and_fetches_nothing_unasked(site, client, agrees):
    link = f"/setup/{issue_setup_token()}/"
    assert not client.get(link).context["form"]["install_model"].value()
    form = {"username": "boss", "password1": data.PASSWORD, "password2": data.PASSWORD}
    client.post(link, form | ({"install_model": "on"} if agrees else {}))
    assert Job.objects.filter(kind="text_model").count() == agrees


def test_a_vector_depends_on_its_text_alone(text_model, tmp_path):
    shutil.copy(text_model / "tokenizer.json", tmp_path)
    shutil.copy(text_model / "onnx" / "model_quantized.onnx", tmp_path / "model.onnx")
    encoder = Encoder(tmp_path)
    vectors = encoder.encode(["Whales", "", "\x00[SEP]🐋", "long " * 10**6])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    np.testing.assert_array_equal(vectors[0], encoder.encode(["Whales"])[0])


def test_telemetry_is_off_before_the_libraries_load():
    script = "import os, recommender.text, sys; assert 'onnxruntime' not in sys.modules; "
    script += "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    subprocess.run([sys.executable, "-c", script], check=True, env={}, cwd=ROOT)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("", "Les Misérables. The story of a convict and his pursuer.", True),
        ("en", "Neuromancer Cyberspace", True),
        ("", "Sarek Roman policier suédois", None),
        ("fr", "Germinal Mines", False),
        ("", "Die Geschichte von der Insel", False),
        ("", "Война и мир", False),
        ("", "吾輩は猫である", False),
    ],
)
def test_english_is_told_by_language_script_and_words(language, text, expected):
    assert is_english(language, text) == expected
