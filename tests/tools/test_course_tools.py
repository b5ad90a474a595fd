import shutil
import subprocess
import sys
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import jupytext
import nbformat
import pytest

from helpers.course.source import LessonData
from helpers.data import physionet, text
from helpers.data.download import DamagedFileError
from tests.file_server import dead_server, serve
from tools import data, doctor, links, pairs, run

LESSON = "# %% [markdown]\n# # Title\n\n# %%\nanswer = 1\nanswer\n"


@pytest.fixture
def script(tmp_path, monkeypatch):
    """A one-cell course in a folder with a space and an accent."""
    root = tmp_path / "mes leçons"
    for name in ("notebooks", "tests/claims", "build"):
        (root / name).mkdir(parents=True)
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(pairs.ROOT / name, root)
    monkeypatch.setattr(run, "BUILD", root / "build")
    (root / "tests/claims/01_a.py").write_text("assert answer < 10")
    path = root / "notebooks/01_a.py"
    path.write_text(LESSON)
    pairs.write_pair(pairs.read_lesson(path), path)
    return path


def edit(path, value):
    path.write_text(path.read_text().replace("answer = 1", f"answer = {value}"))


def contents(script):
    return [path.read_bytes() for path in (script, script.with_suffix(".ipynb"))]


def last_output(path):
    return nbformat.read(path, 4).cells[-1].outputs[0].data["text/plain"]


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_an_edit_to_either_file_is_run_and_refreshed(script, suffix):
    edit(script.with_suffix(suffix), 7)
    script.with_suffix({".py": ".ipynb", ".ipynb": ".py"}[suffix]).touch()  # times do not decide
    before = contents(script)
    run.run_lesson(script, claims=False, refresh=False)
    assert last_output(run.BUILD / "01_a.ipynb") == "7" and contents(script) == before
    run.run_lesson(script, claims=True, refresh=True)
    assert last_output(script.with_suffix(".ipynb")) == "7" and "answer = 7" in script.read_text()


def test_a_false_claim_or_edits_to_both_files_overwrite_nothing(script):
    edit(script, 70)
    before = contents(script)
    with pytest.raises(run.CellExecutionError):
        run.run_lesson(script, claims=True, refresh=True)
    assert contents(script) == before
    edit(script.with_suffix(".ipynb"), 8)
    before = contents(script)
    with pytest.raises(SystemExit, match="edits of their own"):
        run.run_lesson(script, claims=True, refresh=True)
    with pytest.raises(SystemExit, match="differ"):
        links.write_links("owner/name", script.parents[1])
    assert contents(script) == before


def test_links_follow_the_address_and_keep_answers(script):
    root = script.parents[1]
    for repository in ("first/try", "owner/name"):
        links.write_links(repository, root)
    readme, cells = (root / "README.md").read_text("utf-8"), jupytext.read(script).cells
    assert links.kept_repository(root) == "owner/name" and "first/try" not in readme
    assert "mybinder.org/v2/gh/owner/name/" in readme and "github/owner/name/blob" in readme
    assert len(cells) == 3 and "github.com/owner/name" in cells[1].source
    assert cells[2].source == "answer = 1\nanswer"
    with pytest.raises(SystemExit, match="owner/name"):
        links.write_links('a/b"; import os', root)


def test_the_colab_cell_installs_an_uploaded_wheel_on_colab_only(script, tmp_path, monkeypatch):
    calls, cell = [], links.colab_cell(script, "")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda command, **_: calls.append(command) or subprocess.CompletedProcess([], 0),
    )
    exec(cell, {})
    assert calls == []
    monkeypatch.setitem(sys.modules, "google.colab", sys)
    with pytest.raises(AssertionError, match="Upload the course's wheel"):
        exec(cell, {})
    (tmp_path / "few_labels-0.1.0-py3-none-any.whl").touch()
    exec(cell, {})
    *_, source, numpy, torch = calls[0]
    assert (
        source.endswith("any.whl") and numpy.startswith("numpy==") and torch.startswith("torch==")
    )


def test_the_data_folder_works_from_a_stick_and_as_a_mirror(
    recordings, unavailable, tmp_path, monkeypatch
):
    if cause := run.why_skipped(pairs.lessons("09")[0]):
        unavailable(cause)
    stick = tmp_path / "clé USB"
    data.gather(stick)
    monkeypatch.setenv("EEG_SOURCE", "real")
    monkeypatch.setenv("EEG_CACHE", str(tmp_path / "cache"))
    with serve(stick) as server:
        monkeypatch.setenv("EEG_MIRROR", server.url)
        monkeypatch.setenv("MNE_DATA", str(tmp_path / "participant"))
        with pytest.raises(FileNotFoundError, match="30 of 30"):
            doctor.recordings()
        data.gather(physionet.data_folder())
    with dead_server() as url:
        monkeypatch.setenv("EEG_MIRROR", url)
        assert len(LessonData().load()) == 450 and doctor.recordings() and doctor.text_model()
        (text.encoder_folder() / "vocab.txt").write_text("")
        with pytest.raises(DamagedFileError, match="vocab.txt"):
            text.encoder_folder()


def test_the_text_lesson_is_skipped_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("MNE_DATA", str(tmp_path))
    monkeypatch.setenv("EEG_CACHE", str(tmp_path))
    with dead_server() as url:
        monkeypatch.setenv("EEG_MIRROR", url)
        assert "cannot be reached" in run.why_skipped(pairs.lessons("09")[0])


class Links(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.targets, self.ids = [], set()
        self.feed(page.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.targets += [value for name, value in attributes if name in ("href", "src")]
        self.ids |= {value for name, value in attributes if name == "id"}


def test_the_site_builds_without_warnings_or_broken_links(tmp_path):
    code = "import sys, pathlib, tools.site; sys.exit(tools.site.build(pathlib.Path(sys.argv[1])))"
    subprocess.run([sys.executable, "-c", code, tmp_path / "site"], cwd=pairs.ROOT, check=True)
    pages = {page.resolve(): Links(page) for page in (tmp_path / "site").rglob("*.html")}
    assert len(pages) > len(pairs.lessons())
    for page, found in pages.items():
        for url in map(urlsplit, found.targets):
            if not url.scheme:
                target = (page.parent / unquote(url.path)).resolve() if url.path else page
                assert target.exists(), (page.name, url.path)
                assert not url.fragment or url.fragment in pages[target].ids, (page.name, url)
