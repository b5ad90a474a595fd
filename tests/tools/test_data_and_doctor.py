"""`make data` and `make doctor`, on generated files and servers on loopback."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

import helpers
from helpers.course import text
from helpers.data.download import DamagedFileError, UnavailableError, data_folder
from helpers.data.grasp import GRASP
from tools import data, doctor


@pytest.fixture(autouse=True)
def model(mirror, published, tmp_path, monkeypatch):
    """Small files on the mirror that pass for the text model, and empty caches."""
    for name in text.CHECKSUMS:
        content, path = name.encode() * 200, text.ENCODER.path(name, published[0])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        monkeypatch.setitem(text.CHECKSUMS, name, hashlib.sha256(content).hexdigest())
    monkeypatch.setenv("EEG_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def hub(published, tmp_path, monkeypatch, unavailable):
    """Hugging Face's client, replaced by one that copies the generated model."""
    if not text.find_spec("sentence_transformers"):
        unavailable("the text extra is not installed")

    def download(repository, name, revision, force_download=False):
        path = tmp_path / "hub" / name
        if force_download or not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(download.spoil(text.ENCODER.path(name, published[0]).read_bytes()))
        return str(path)

    download.spoil = bytes
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.delenv("EEG_MIRROR")
    return download


def test_a_filled_folder_works_offline_and_can_be_filled_again(
    mirror, go_offline, tmp_path, monkeypatch
):
    stick = tmp_path / "clé USB"
    data.main([str(stick)])
    go_offline()
    data.main([str(stick)])
    monkeypatch.setenv("MNE_DATA", str(stick))
    assert "all three" in doctor.recordings() and len(helpers.load_physionet(20)) == 12
    assert text.encoder_on_disk() == stick / text.LAYOUT
    data.main([str(tmp_path / "second stick")])  # by copying


def test_a_model_download_that_breaks_off_is_caught_and_resumed(mirror, capsys):
    mirror.spoil = lambda content: content[:9] if content.startswith(b"model.") else content
    with pytest.raises(SystemExit, match="Not fetched: The text model"):
        data.main([])
    said = capsys.readouterr()
    assert "model.safetensors broke off" in said.err and "All the recordings are in" in said.out
    assert doctor.recordings()
    mirror.spoil = bytes
    mirror.served.clear()
    data.main([])
    assert mirror.served[0] == "model.safetensors" and text.encoder_on_disk()


@pytest.mark.parametrize("within", ["", "data"])
def test_a_file_given_as_the_folder_is_refused_before_any_download(mirror, tmp_path, within):
    (tmp_path / "stick").touch()
    with pytest.raises(SystemExit, match="stick is a file"):
        data.main([str(tmp_path / "stick" / within)])
    assert mirror.served == []


def test_the_hubs_files_are_checked_and_its_errors_named(hub, tmp_path):
    (text.encoder_folder() / text.WEIGHTS).write_bytes(b"cut short")
    data.gather_encoder(tmp_path / "stick")
    assert not text.ENCODER.lacking(text.CHECKSUMS, tmp_path / "stick")
    shutil.rmtree(tmp_path / "hub")
    hub.spoil = lambda content: content[1:]
    with pytest.raises(DamagedFileError, match="checksum"):
        text.encoder_folder()
    hub.spoil = lambda content: 1 / 0
    with pytest.raises(UnavailableError, match="huggingface.co.* cannot be downloaded"):
        text.encoder_folder()


def test_the_weekly_job_fetches_one_file_from_each_server_and_keeps_none(mirror, go_offline):
    data.main(["--try-servers"])
    assert len(mirror.served) == 4 and not data_folder().exists()
    go_offline()
    with pytest.raises(SystemExit, match="ds003810"):
        data.main(["--try-servers"])


def test_the_doctor_finds_damage_and_downloads_nothing(mirror, published):
    shutil.copytree(published[0], data_folder())
    GRASP.files(5, 2)[0].write_bytes(b"cut short")
    text.ENCODER.path(text.WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(OSError, match="^1 of 40 OpenNeuro ds003810 files are missing or damaged"):
        doctor.recordings()
    with pytest.raises(OSError, match="missing or damaged"):
        doctor.text_model()
    assert mirror.served == []


@pytest.mark.parametrize(
    "name, value",
    [
        ("EEG_SOURCE", "simulate"),
        ("MNE_DATA", "data"),
        ("EEG_CACHE", "c"),
        ("EEG_MIRROR", "laptop"),
    ],
)
def test_the_doctor_refuses_settings_that_would_mislead_a_lesson(monkeypatch, name, value):
    assert doctor.settings()
    monkeypatch.setenv(name, value)
    with pytest.raises(ValueError, match=name):
        doctor.settings()


def test_the_doctor_looks_from_where_a_lesson_runs(published, monkeypatch, capsys):
    monkeypatch.chdir(published[0].parent)
    monkeypatch.setenv("MNE_DATA", published[0].name)
    with pytest.raises(SystemExit, match="Not ready"):
        doctor.main()
    said = capsys.readouterr().out
    assert "ok    kernel" in said and "ok    packages" in said and said.count("FIX") == 1
    assert "FIX   settings" in said and str(doctor.LESSONS_FOLDER / published[0].name) in said


def test_a_missing_text_model_is_only_a_note(monkeypatch):
    monkeypatch.setattr(doctor, "CHECKS", {doctor.text_model: "Fetch it."})
    assert doctor.examine() == ["note  text model: it is missing or damaged. Fetch it."]


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_the_doctor_without_blaming_the_installation():
    code = (
        "import signal, tools.doctor\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "tools.doctor.main()"
    )
    process = psutil.Popen(
        [sys.executable, "-c", code],
        cwd=doctor.LESSONS_FOLDER.parent,
        stdout=subprocess.PIPE,
        text=True,
    )
    # A kernel that has grown this large is importing the course's packages.
    while not (kernels := [k for k in process.children() if k.memory_info().rss > 150e6]):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    said, _ = process.communicate()
    assert process.returncode == 130 and "FIX" not in said and not kernels[0].is_running()
