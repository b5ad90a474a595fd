"""The text lesson's inputs: its sentences, and the files of its sentence encoder."""

import inspect
from collections.abc import Iterable
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from helpers.data.cache import cache_folder
from helpers.data.download import (
    REMEDY,
    Archive,
    DamagedFileError,
    UnavailableError,
    data_folder,
    mirror,
)
from helpers.extras import optional_imports
from helpers.progress import progress

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
LAYOUT = "few-labels-models/all-MiniLM-L6-v2"
WEIGHTS = "model.safetensors"
CHECKSUMS = {
    "1_Pooling/config.json": "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
    "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    "modules.json": "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf",
    "sentence_bert_config.json": "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7",
    "special_tokens_map.json": "303df45a03609e4ead04bc3dc1536d0ab19b5358db685b6f3da123d05ec200e3",
    "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    "tokenizer_config.json": "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b",
    "vocab.txt": "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
}
ENCODER = Archive(f"https://huggingface.co/{MODEL}/resolve/{REVISION}", LAYOUT, CHECKSUMS)


def load_sentences() -> pd.DataFrame:
    """Model-written, model-labelled sentences of no diagnostic use: wording, family, sentence.

    Their wording is plain, oblique, or unrelated to any family.
    """
    with files("helpers.course").joinpath("sentences.tsv").open(encoding="utf-8") as file:
        return pd.read_csv(file, sep="\t", comment="#")


def set_up() -> None:
    """Set the course's style, and turn off the encoder's own progress bars, which are widgets."""
    from helpers.presentation.style import use_style

    with optional_imports():
        import sentence_transformers  # noqa: F401
    from transformers.utils.logging import disable_progress_bar

    use_style()
    disable_progress_bar()


def encoder_folder() -> Path:
    """The encoder's checked files, downloaded (91 MB) if they are nowhere on this machine."""
    if not find_spec("sentence_transformers"):
        raise UnavailableError("the text extra is not installed", "Run `make text`.")
    if found := encoder_on_disk():
        return found
    if not mirror():
        return _from_the_hub()
    ENCODER.fetch(CHECKSUMS, cache_folder())
    return cache_folder() / LAYOUT


def encoder_on_disk() -> Path | None:
    """A sound copy from `make data`, from a mirror or in Hugging Face's cache, if there is one."""
    folders = [data_folder() / LAYOUT, cache_folder() / LAYOUT]
    if find_spec("huggingface_hub"):
        from huggingface_hub import try_to_load_from_cache

        if isinstance(found := try_to_load_from_cache(MODEL, "vocab.txt", revision=REVISION), str):
            folders.append(Path(found).parent)
    return next((folder for folder in folders if _is_sound(folder)), None)


def _is_sound(folder: Path) -> bool:
    return all(ENCODER.is_sound(name, folder / name) for name in CHECKSUMS)


def _from_the_hub() -> Path:
    """Through Hugging Face's own client, which shares its cache and settings with other projects."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()  # they are widgets, which a saved notebook reopens as errors
    options: dict[str, Any] = {"revision": REVISION}
    names: Iterable[str] = sorted(CHECKSUMS, key=lambda name: name == WEIGHTS)
    if "tqdm_class" in inspect.signature(hf_hub_download).parameters:
        options["tqdm_class"] = _bar_of_bytes
    else:  # an older client reports no bytes, so count the files
        names = progress(names, "Downloading 91 MB")
    for name in names:
        try:
            path = Path(hf_hub_download(MODEL, name, **options))
            if not ENCODER.is_sound(name, path):
                path = Path(hf_hub_download(MODEL, name, force_download=True, **options))
        except Exception as error:  # its HTTP library, and so its errors, change between versions
            cause = f"{ENCODER.server}/{name} cannot be downloaded ({type(error).__name__})"
            raise UnavailableError(cause) from error
        if not ENCODER.is_sound(name, path):
            raise DamagedFileError(f"{ENCODER.server}/{name} does not match its checksum. {REMEDY}")
    return path.parent


def _bar_of_bytes(total: int | None = None, initial: int = 0, **_: Any) -> tqdm:
    bar = progress(None, "Downloading the encoder", total)
    bar.unit, bar.unit_scale, bar.n = "B", True, initial
    return bar
