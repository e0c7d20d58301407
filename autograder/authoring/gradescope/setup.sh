#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}"
chmod go= .

# Students' code must be able to read Python, so that goes beside this folder.
umask 022
prefix="$PWD-python"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The image's own Python is too old. It only fetches the instructor's version from conda-forge.
python3 -m pip --version || { apt-get update && apt-get install --yes python3-pip; }
python3 -m pip install --quiet --target "$scratch" py-rattler==0.30.0
PYTHONPATH="$scratch" RATTLER_CACHE_DIR="$scratch/cache" python3 - "$prefix" "$(cat source/python-version)" <<'END'
import asyncio, sys
from rattler import VirtualPackage, install, solve

async def main(prefix, version):
    wanted = [f"python {version}.*", "pip"]
    found = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(found, prefix, show_progress=False)

asyncio.run(main(*sys.argv[1:]))
END
"$prefix/bin/python" -m pip install --quiet --no-cache-dir \
    --requirement source/requirements.txt --constraint source/constraints.txt

# Boneyard has the hidden checks and the reference, so it stays in this folder.
"$prefix/bin/python" -m compileall -q source/boneyard
cat > "$prefix/bin/boneyard" <<END
#!/bin/sh
PYTHONPATH="$PWD/source/boneyard" exec "$prefix/bin/python" -P -c 'from autograder.cli import main; main()' "\$@"
END
chmod +x "$prefix/bin/boneyard"

# If anything is lacking, the build fails now, and no student's hand-in does.
"$prefix/bin/boneyard" run-autograder "$PWD" --prove
