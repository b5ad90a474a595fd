"""The text lesson's download, against a stand-in for Hugging Face's client."""

import hashlib
import io

import pytest
from tqdm import tqdm

from helpers.course import text


def test_the_download_shows_its_bytes(tmp_path, monkeypatch):
    pytest.importorskip("huggingface_hub")
    content, shown = b"x" * 2_000_000, []
    for name in text.CHECKSUMS:
        monkeypatch.setitem(text.CHECKSUMS, name, hashlib.sha256(content).hexdigest())

    def download(repository, name, revision, tqdm_class):
        with tqdm_class(desc=name, total=len(content), initial=500_000, unit="B") as bar:
            bar.update(500_000)
            shown.append(str(bar))
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(text, "progress", lambda *given: tqdm(*given, file=io.StringIO()))
    assert text._from_the_hub() == tmp_path
    assert "1.00M/2.00M" in shown[-1]
