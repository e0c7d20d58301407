"""Writes files, and downloads as each LMS names them."""

import zipfile
from pathlib import Path

PREFIXES = {
    "canvas": lambda name, id_, day, late: (
        f"{name.replace(' ', '').lower()}{'_LATE' * late}_{id_}_{9000 + day}_"
    ),
    "moodle": lambda name, id_, day, late: f"{name}_{id_}_assignsubmission_file/",
    "blackboard": lambda name, id_, day, late: f"Pig_1_{id_}_attempt_2026-11-{day:02}-20-30-10_",
    "brightspace": lambda name, id_, day, late: f"{id_}-77 - {name} - Nov {day}, 2026 830 PM/",
}


def download(path, lms, *attempts):
    """Each attempt is a name, an id, a day of November 2026 and files. After the 6th is late."""
    with zipfile.ZipFile(path, "w") as packed:
        for name, id_, day, files in attempts:
            for file, content in files.items():
                packed.writestr(PREFIXES[lms](name, id_, day, day > 6) + file, content)
    return path


def write_files(folder: Path, files: dict[str, bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
