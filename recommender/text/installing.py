"""Putting a text model into the site's storage."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from httpx2 import HTTPError
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError

from catalog.core import folders
from catalog.jobs.queue import JobError
from recommender.models import TEXT_FOLDER_KIND, TextModel
from recommender.text.encoder import NETWORK_FILE, TOKENIZER_FILE, Encoder, UnusableModel

# Where publishers put the network, the smallest first.
NETWORK_PLACES = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
NO_NETWORK = f"It has none of these files: {', '.join(NETWORK_PLACES)}."


def install(source: str) -> TextModel:
    """From a folder, or by its name on the hub. If this fails, the site keeps the model it had."""
    try:
        with tempfile.TemporaryDirectory() as downloads, folders.writing(TEXT_FOLDER_KIND) as new:
            is_folder = Path(source).exists() or source.startswith(("/", ".", "~"))
            network, tokenizer = _find(source) if is_folder else _download(source, downloads)
            shutil.copyfile(network, new / NETWORK_FILE)
            shutil.copyfile(tokenizer, new / TOKENIZER_FILE)
            is_multilingual, digest = Encoder(new).is_multilingual, _digest(new)
    except UnusableModel as error:
        raise JobError(f"{source} cannot be installed. {error}") from None
    model = TextModel(
        id=1, name=source, folder=new.name, digest=digest, is_multilingual=is_multilingual
    )
    with transaction.atomic():
        # The same model again, as after damage, would only give the same vectors.
        if same := TextModel.objects.filter(digest=digest).first():
            model.vectors_folder, model.book_count = same.vectors_folder, same.book_count
        model.save()
    return model


def _find(source: str) -> tuple[Path, Path]:
    folder = Path(source)
    if not folder.is_dir():
        raise UnusableModel(f"Name a folder that holds {NETWORK_FILE} and {TOKENIZER_FILE}.")
    if not (folder / TOKENIZER_FILE).is_file():
        raise UnusableModel(f"It has no {TOKENIZER_FILE}.")
    for place in NETWORK_PLACES:
        if (folder / place).is_file():
            return folder / place, folder / TOKENIZER_FILE
    raise UnusableModel(NO_NETWORK)


def _download(name: str, into: str) -> tuple[Path, Path]:
    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, local_dir=into))

    try:
        tokenizer = fetch(TOKENIZER_FILE)
        for place in NETWORK_PLACES:
            with suppress(RemoteEntryNotFoundError):
                return fetch(place), tokenizer
    except HFValidationError:
        raise UnusableModel("It is neither a folder nor the name of a model.") from None
    except (OSError, HTTPError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise UnusableModel(
            f"The download failed: {cause.rstrip('.')}. Check the name and the connection, or "
            "fetch the model elsewhere and give its folder to bookrec install_model."
        ) from None
    raise UnusableModel(NO_NETWORK)


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in (NETWORK_FILE, TOKENIZER_FILE):
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
