#!/usr/bin/env bash
# Installs JupyterHub for one class. As root: install.sh PREFIX INSTRUCTOR
# PYTHON names a Python 3.11 or later that every user can read. npm must be on PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
project=$here/../..
prefix=$(realpath -m "$1")
instructor=$2
umask 022

# Students get the lessons' libraries and nbgrader, and nothing of Boneyard.
"${PYTHON:-python3}" -m venv "$prefix/students"
"$prefix/students/bin/pip" install --quiet jupyterhub 'nbgrader>=0.9.5,<0.10' \
    -r "$project/course/handout/requirements.txt"
for part in formgrader course-list create-assignment; do
    "$prefix/students/bin/jupyter" labextension disable --level=sys_prefix "@jupyter/nbgrader:$part"
done
for part in formgrader course_list; do
    "$prefix/students/bin/jupyter" server extension disable --sys-prefix \
        "nbgrader.server_extensions.$part"
done

# The answers and hidden checks are in a second environment, which only the instructor can enter.
install -d -m 750 -g "$(id -g "$instructor")" "$prefix/instructor"
"${PYTHON:-python3}" -m venv "$prefix/instructor"
"$prefix/instructor/bin/pip" install --quiet jupyterhub "$project"

install -d -m 1777 "$prefix/exchange"
install -m 644 "$here/nbgrader_config.py" "$prefix/students/etc/jupyter/"
install -m 644 "$here/nbgrader_config.py" "$prefix/instructor/etc/jupyter/"
install -d -m 700 "$prefix/hub"
install -m 600 "$here/jupyterhub_config.py" "$prefix/hub/"
echo "$instructor" >"$prefix/hub/instructor.txt"
touch "$prefix/hub/students.txt"
npm install --silent --prefix "$prefix/hub" configurable-http-proxy
