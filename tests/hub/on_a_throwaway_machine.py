"""A class on a real JupyterHub. It adds system users, so `make test` leaves it out. As root:

python -m pytest tests/hub/on_a_throwaway_machine.py
"""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from autograder.authoring.synthetic import Work
from autograder.course.folder import Course
from tests.support.browser import chromium
from tests.support.commands import REPOSITORY

pytestmark = pytest.mark.timeout(1500)
TEACHER, ADA, BO = (f"by{secrets.token_hex(3)}{name}" for name in ("teacher", "ada", "bo"))
PASSWORD = secrets.token_hex(16)


def home(user):
    return Path(pwd.getpwnam(user).pw_dir)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def prefix():
    assert os.getuid() == 0, "this test must be run as root, on a machine that you can throw away"
    with ExitStack() as undo:
        folder = Path(tempfile.mkdtemp(prefix="boneyard-hub-", dir="/opt"))
        undo.callback(shutil.rmtree, folder)
        folder.chmod(0o755)
        for user in (TEACHER, ADA, BO):
            subprocess.run(["useradd", "--create-home", "-K", "HOME_MODE=0700", user], check=True)
            undo.callback(subprocess.run, ["userdel", "--remove", user], capture_output=True)
            subprocess.run(["chpasswd"], input=f"{user}:{PASSWORD}".encode(), check=True)
        subprocess.run([REPOSITORY / "docs/jupyterhub/install.sh", folder, TEACHER], check=True)
        (folder / "hub" / "students.txt").write_text(f"{ADA}\n{BO}\n", encoding="utf-8")
        yield folder


@pytest.fixture(scope="module")
def url(prefix):
    port = free_port()
    command = [
        prefix / "students/bin/jupyterhub",
        f"--JupyterHub.bind_url=http://127.0.0.1:{port}",
        f"--JupyterHub.hub_bind_url=http://127.0.0.1:{free_port()}",
        f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{free_port()}",
    ]
    log = prefix / "hub" / "log"
    with log.open("wb") as stream:
        hub = psutil.Popen(command, cwd=prefix / "hub", stderr=stream, stdout=stream)
    while b"is now running" not in log.read_bytes():
        assert hub.poll() is None, log.read_text(encoding="utf-8")
        time.sleep(0.5)
    yield f"http://127.0.0.1:{port}"
    hub.terminate()
    hub.wait(60)


def run_as(prefix, user, *command, cwd="."):
    scripts = prefix / ("instructor" if user == TEACHER else "students") / "bin"
    return subprocess.run(
        [scripts / command[0], *command[1:]],
        user=user,
        group=user,
        extra_groups=[],
        cwd=home(user) / cwd,
        env={"HOME": str(home(user)), "USER": user, "PATH": f"{scripts}:{os.defpath}"},
        capture_output=True,
        encoding="utf-8",
    )


def assignment_list(browser, url, user):
    page = browser.new_page()
    page.set_default_timeout(90_000)
    page.route(lambda address: not address.startswith(url), lambda route: route.abort())
    page.goto(url)
    page.get_by_label("Username").fill(user)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Assignment List").click()
    return page


def test_a_class_from_fetching_to_feedback(prefix, url):
    def teach(*command, cwd="course"):
        done = run_as(prefix, TEACHER, *command, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    teach("boneyard", "init", "course", cwd=".")
    teach("nbgrader", "release_assignment", "pig")
    course = Course.open(home(TEACHER) / "course")
    with chromium() as browser:
        pages = {user: assignment_list(browser, url, user) for user in (ADA, BO)}
        for user, page in pages.items():
            page.get_by_role("button", name="Fetch", exact=True).click()
            page.locator("#fetched_assignments_list .assignment-notebooks-link").click()
            if user == ADA:
                for name, content in Work(course, "pig").solved().files().items():
                    (home(ADA) / "pig" / name).write_bytes(content)
            page.get_by_role("button", name="Validate").first.click()
            verdict = "Success!" if user == ADA else "failed"
            expect(page.locator(".jp-Dialog")).to_contain_text(verdict, timeout=120_000)
            page.locator(".jp-Dialog").get_by_role("button", name="OK").click()
            page.get_by_role("button", name="Submit").click()
            expect(page.get_by_role("button", name="Fetch Feedback")).to_be_visible()
        teach("nbgrader", "collect", "pig")
        assert "20 / 24" in teach("boneyard", "grade", "pig")
        teach("nbgrader", "release_feedback", "pig")
        for user, page in pages.items():
            page.get_by_role("button", name="Fetch Feedback").click()
            expect(page.get_by_text("view feedback")).to_be_visible()
            (fetched,) = home(user).glob("pig/feedback/*/05-pig-loop.html")
            total = "20 out of 24" if user == ADA else ">0 out of 24"
            assert total in fetched.read_text(encoding="utf-8")

    for package in ("solutions", "autograder"):
        assert (
            "ModuleNotFoundError" in run_as(prefix, BO, "python", "-c", f"import {package}").stderr
        )
    (packages,) = prefix.glob("instructor/lib/python3.??/site-packages")
    closed = [
        packages / "solutions/pig.py",
        packages / "autograder/checks/pig.py",
        course.source("pig") / "05-pig-loop.ipynb",
        course.submitted(ADA, "pig") / "05-pig-loop.ipynb",
        home(ADA) / "pig/05-pig-loop.ipynb",
    ]
    attempts = [f"open({str(path)!r})" for path in closed]
    for folder in ("inbound", "feedback"):
        attempts.append(f"import os; os.listdir({str(prefix / 'exchange/boneyard' / folder)!r})")
    assert all(path.exists() for path in closed)
    for attempt in attempts:
        assert "PermissionError" in run_as(prefix, BO, "python", "-c", attempt).stderr, attempt
