"""Building the site, short of a browser. Only the long tests fetch anything."""

import hashlib
import json
import shutil
import socket
import urllib.request
import zipfile
from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.authoring.site import fetching
from autograder.authoring.site.contents import copy_contents, copy_site_kit, libraries_in
from autograder.authoring.site.runtime import Runtime
from autograder.authoring.site.wheels import new_wheel
from autograder.course.files import files_under
from autograder.course.folder import Course
from autograder.errors import BoneyardError
from tabletop.notebooks import cells_of, text_of
from tests.compatibility.format_1 import unpack
from tests.support.answers import MODELS
from tests.support.commands import boneyard
from tests.support.downloads import write_files
from tests.support.ordinary import write_notebook
from tests.support.site import published
from tests.support.tiny import tiny_course


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_course(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def own(tiny, tmp_path):
    return Course.open(shutil.copytree(tiny.root, tmp_path / "course"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "cache", lambda: tmp_path / "cache")


def distribution(folder, python="3.14.2", **needs):
    """A make-believe Pyodide on disk. Its lock also names `absent`, which it does not hold."""
    names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
    write_files(folder, dict.fromkeys(names, b""))
    packages = {"absent": {"file_name": "absent-1-py3-none-any.whl", "depends": [], "imports": []}}
    for name, depends in needs.items():
        wheel = new_wheel(name, {f"{name}.py": b""}, b"", folder)
        packages[name] = {"file_name": wheel.name, "depends": depends, "imports": [name.upper()]}
    info = {"python": python, "abi_version": "2026_0"}
    packages = {name: each | {"version": "1"} for name, each in packages.items()}
    lock = json.dumps({"info": info, "packages": packages})
    return write_files(folder, {"pyodide-lock.json": lock.encode()})


def test_without_the_extra_it_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.cli.setting_up.find_spec", lambda name: None)
    assert "pip install '.[site]'" in boneyard(tmp_path, "site", fails=True)


def test_without_npm_it_says_so_and_makes_nothing(own, empty_cache, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Install Node.js" in boneyard(own, "site", "-o", "web", fails=True)
    assert not (own.root / "web").exists()


@pytest.mark.parametrize("folder", [".", "source", "boneyard.toml", "release/tiny/web"])
def test_a_folder_that_is_in_use_is_left_alone(own, folder):
    before = files_under(own.root)
    assert "nothing was changed" in boneyard(own, "site", "-o", folder, fails=True)
    assert files_under(own.root) == before


def test_an_assignment_must_exist_and_be_released(own):
    assert "Choose one of: tiny" in boneyard(own, "site", "tinny", fails=True)
    shutil.rmtree(own.release("tiny"))
    assert "boneyard release tiny" in boneyard(own, "site", "tiny", fails=True)
    assert "No assignment has been released" in boneyard(own, "site", fails=True)


def test_a_model_answer_in_a_release_stops_the_build(own):
    shutil.copy(own.source("tiny") / "double.ipynb", own.release("tiny") / "answers.ipynb")
    assert "answers.ipynb holds a model answer" in boneyard(own, "site", fails=True)


def test_a_busy_port_is_found_before_the_build(own):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        printed = boneyard(own, "site", "--serve", "--port", taken.getsockname()[1], fails=True)
    assert "--port" in printed and "Building" not in printed


def test_the_preview_gives_scripts_the_type_that_a_browser_needs(tmp_path):
    site = write_files(tmp_path / "site", {"a.mjs": b"", "a.wasm": b""})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with published(site) as url:
        types = [direct.open(url + name).headers["Content-Type"] for name in ("a.mjs", "a.wasm")]
    assert types == ["text/javascript", "application/wasm"]


def test_the_start_page_of_ones_own_course_links_its_lessons_as_text(own, tmp_path):
    path = own.release("tiny") / "double.ipynb"
    path.with_name("a (b).ipynb").write_text(
        path.read_text("utf-8").replace("How to double", "<b>[x]").replace('"double', '"d'), "utf-8"
    )
    write_files(own.release("tiny"), {".ipynb_checkpoints/x.ipynb": b"", "data/a.csv": b"1"})
    copy_contents(own, ["tiny"], site := tmp_path / "files")
    page = "\n".join(map(text_of, cells_of(site / "start-here.ipynb")))
    assert "[&#60;b&#62;&#91;x&#93; a number](tiny/a%20%28b%29.ipynb)" in page
    assert "[How to square a number](tiny/square.ipynb)" in page
    assert "dominoes" not in page and "lives in this browser" in page
    assert (site / "tiny/data/a.csv").exists() and not list(site.rglob(".*"))


def test_the_site_deals_the_cards_that_were_released(course, tmp_path):
    deck = "exercises/house_pig/deck.json"
    (course.release("workshop") / "tabletop" / deck).write_bytes(b"this course's own")
    copy_site_kit(course, ["workshop", "pig"], tmp_path / "kit")
    assert (tmp_path / "kit" / deck).read_bytes() == b"this course's own"


def test_imports_are_found_past_magics_and_local_modules_are_not_libraries(tmp_path):
    code = "%matplotlib inline\nimport os, numpy.linalg as la, utils.text\nfrom helper import f"
    cells = new_code_cell(code), new_code_cell("import ("), new_markdown_cell("import prose")
    write_notebook(tmp_path / "a.ipynb", *cells)
    write_files(tmp_path, {"helper.py": b"def f():\n    import yaml", "utils/text.py": b""})
    found = {path.name: names for path, names in libraries_in(tmp_path).items()}
    assert found == {"a.ipynb": {"numpy"}, "helper.py": {"yaml"}, "text.py": set()}


def test_a_pyodide_on_disk_gives_only_the_packages_that_are_needed(tmp_path):
    source = distribution(tmp_path / "full", plots=["fonts"], fonts=[], unused=[])
    runtime = Runtime(source, tmp_path, site := tmp_path / "site")
    assert runtime.package_of("no_such_module") is None
    runtime.add([runtime.package_of("PLOTS")])
    runtime.write()
    lock = json.loads((site / "pyodide-lock.json").read_bytes())["packages"]
    assert lock.keys() == {"plots", "fonts"}
    for entry in lock.values():
        content = (site / entry["file_name"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == entry["sha256"]


def test_a_package_is_left_out_whole_if_one_that_it_needs_cannot_be_fetched(
    tmp_path, empty_cache, monkeypatch
):
    refusal = SimpleNamespace(returncode=1, stderr="no such version")
    monkeypatch.setattr("subprocess.run", lambda *arguments, **options: refusal)
    runtime = Runtime(distribution(tmp_path / "full", plots=["absent"]), tmp_path, tmp_path / "s")
    with pytest.raises(BoneyardError, match=r"(?s)pip could not fetch absent==1.*no such version"):
        runtime.add(["plots"])
    runtime.write()
    assert not list(tmp_path.glob("s/*.whl")) and not files_under(tmp_path / "cache")


def test_a_wrong_pyodide_is_refused(own, tmp_path):
    assert "has no pyodide.mjs" in boneyard(own, "site", "--pyodide", tmp_path, fails=True)
    older = distribution(tmp_path / "older", python="3.12.7")
    assert "for Python 3.12.7" in boneyard(own, "site", "--pyodide", older, fails=True)


@pytest.mark.long
def test_a_format_1_course_gives_a_site_with_no_answer_and_no_hidden_check(tmp_path):
    course = Course.open(unpack(tmp_path) / "course")
    site = write_files(tmp_path / "site", {".git/HEAD": b"mine"})
    write_files(course.release("pig"), {"helper.py": b"import no_such_library, solutions"})
    printed = boneyard(course, "site", "pig", "dominoes", "-o", site)
    assert "`import no_such_library` will fail on the site, in pig/helper.py" in printed
    assert "`import solutions` will fail" in printed
    assert (site / ".git/HEAD").exists() and not (site / "files/strategy").exists()
    (kit,) = site.glob("static/pyodide/tabletop-*.whl")
    zipfile.ZipFile(kit).extractall(tmp_path / "kit")
    texts = [path.read_text("utf-8") for path in files_under(tmp_path / "kit")]
    texts += [text_of(cell) for path in site.glob("files/*/*.ipynb") for cell in cells_of(path)]
    everything = "\n".join(texts)
    assert "class domino" in everything and "tabletop" not in str(files_under(site / "files"))
    secrets = [MODELS[name][-120:] for name in ("domino", "hand", "board", "game", "pig")]
    secrets += ['verify("', "from autograder", "BEGIN SOLUTION", "BEGIN HIDDEN"]
    assert [secret for secret in secrets if secret in everything] == []
