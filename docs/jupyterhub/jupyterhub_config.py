"""One class: system accounts, with the instructor's server in an environment of its own."""

import os
from pathlib import Path

c = get_config()  # noqa: F821

HUB = Path(__file__).resolve().parent
INSTRUCTOR = (HUB / "instructor.txt").read_text(encoding="utf-8").strip()
STUDENTS = (HUB / "students.txt").read_text(encoding="utf-8").split()


def choose_environment(spawner):
    scripts = HUB.parent / ("instructor" if spawner.user.name == INSTRUCTOR else "students") / "bin"
    spawner.cmd = [str(scripts / "jupyterhub-singleuser")]
    spawner.environment = {"PATH": f"{scripts}{os.pathsep}{os.defpath}"}


# Loopback only. Put a web server that does HTTPS in front of it.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.ConfigurableHTTPProxy.command = [str(HUB / "node_modules/.bin/configurable-http-proxy")]
c.Authenticator.allowed_users = {INSTRUCTOR, *STUDENTS}
c.Spawner.pre_spawn_hook = choose_environment
c.Spawner.default_url = "/lab"
c.Spawner.http_timeout = 120
