"""Does with an autograder's zip what Gradescope's specification says that Gradescope does."""

import json
import os
import shutil
import subprocess
import zipfile

from tests.support.commands import SCRIPTS
from tests.support.downloads import write_files


def unpacked(packed, root):
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(root / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(mode)
    return root


def upload(root, files, **metadata):
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    write_files(root / "submission", files)
    about = {"users": [{"email": "ada@example.org", "id": 1, "name": "Ada"}]} | metadata
    (root / "submission_metadata.json").write_text(json.dumps(about), encoding="utf-8")


def variables(root, path=f"{SCRIPTS}{os.pathsep}{os.defpath}"):
    return os.environ | {"AUTOGRADER_ROOT": str(root), "PATH": path}


def results_in(root):
    return json.loads((root / "results/results.json").read_bytes())


def run(root, *before, first=None, **options):
    command = [*before, root / "run_autograder"]
    subprocess.run(command, cwd=root, env=variables(root, **options), check=True, preexec_fn=first)
    return results_in(root)


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"] if test.get("max_score")}


def seen_at_once(results):
    """All that the student sees before the marks are published."""
    return results | {"tests": [t for t in results["tests"] if t["visibility"] == "visible"]}
