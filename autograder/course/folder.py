"""Opens a course folder, reads its settings, and knows where things are in it."""

import glob
import json
import os
import re
import secrets
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, get_args

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from autograder.course.files import short_digest, write_whole
from autograder.errors import BoneyardError

SETTINGS = "nbgrader_config.py"
Step = Literal["source", "release", "submitted", "autograded", "feedback"]
STEPS: tuple[Step, ...] = get_args(Step)
_LOADERS = {".py": PyFileConfigLoader, ".json": JSONFileConfigLoader}
# Sections that nbgrader still reads, with the older name for each course setting.
_OLDER_SECTIONS = ("NbGrader", "NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp")
_KEPT_NAMES = ["course_id", "db_url", "directory_structure", "ignore"]

MARKER = "boneyard.toml"
FORMAT = 2
KIT = "tabletop"
# nbgrader's exchange adds these to a hand-in.
EXCHANGE_FILES = STAMP, SECRET = "timestamp.txt", "submission_secret.txt"
# The instructor's own exercises, and the decks of house rules.
EXERCISES, DECKS = "exercises", "decks"
# With this in its settings, stock nbgrader and Formgrader work with Boneyard in that course.
CONNECTION = "import autograder.stock\n\nautograder.stock.connect(get_config())"
_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
# Stands for the part of a path that is being looked for.
_ANY = "\x01"
_SECRET = re.compile(r"(?i)TOKEN|SECRET|PASSW|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY")


_KEPT_NAMES += [f"{step}_directory" for step in STEPS]
_OLDER_NAMES = {"course_directory": "root"} | {name: name for name in _KEPT_NAMES}


def read_settings(files: Iterable[Path], working_folder: Path) -> Config:
    """Each file overrides those before it."""
    config, variables = Config(), dict[str, str]()
    for path in files:
        try:
            with chdir(working_folder), _noting_variables(path, variables):
                config.merge(_LOADERS[path.suffix](path.name, path=str(path.parent)).load_config())
        except Exception as error:
            raise BoneyardError(
                f"{path} cannot be read ({type(error).__name__}: {error}). "
                "Put that right, and run the command again."
            ) from error
    for section in _OLDER_SECTIONS:
        for old in _OLDER_NAMES.keys() & config.get(section, {}).keys():
            config.CourseDirectory[_OLDER_NAMES[old]] = config[section].pop(old)
    if "course_id" in config.get("Exchange", {}):
        config.CourseDirectory.course_id = config.Exchange.pop("course_id")
    if variables and isinstance(named := config.RunLimits.get("environment", {}), dict):
        config.RunLimits.environment = variables | named
    return config


@contextmanager
def _noting_variables(path: Path, variables: dict[str, str]) -> Iterator[None]:
    """Add those that this file sets in `os.environ`, which nbgrader's kernels would inherit."""
    # A file may set one only if it is unset, so its names are kept for later readers and workers.
    key, plain = f"BONEYARD_SET_{short_digest(str(path))}".upper(), type(os.environ)
    names = set(os.environ.get(key, "").split())

    class Noting(plain):  # type: ignore[misc, valid-type]
        def __setitem__(self, name: str, value: str) -> None:
            names.add(name)
            super().__setitem__(name, value)

        def setdefault(self, name: str, value: str) -> Any:
            self[name] = self.get(name, value)
            return self[name]

    os.environ.__class__ = Noting
    try:
        yield
    finally:
        os.environ.__class__ = plain
    if passed := sorted(n for n in names if n in os.environ and not _SECRET.search(n)):
        os.environ[key] = " ".join(passed)
        variables |= {name: os.environ[name] for name in passed}


def settings_files(*folders: Path) -> list[Path]:
    """The files that stock nbgrader reads: Jupyter's shared ones, then those in `folders`."""
    places = dict.fromkeys([*map(Path, reversed(jupyter_config_path())), *folders])
    paths = [(place / SETTINGS).with_suffix(suffix) for place in places for suffix in _LOADERS]
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (a closed folder raises)


def nbgraders_root(folder: Path) -> Path:
    """The course that stock nbgrader works on when it is run in `folder`."""
    allow_plugins_in(folder)
    root = read_settings(settings_files(folder), folder).CourseDirectory.get("root", ".")
    return (folder / str(root)).resolve()


def allow_plugins_in(folder: Path) -> None:
    """nbgrader lets settings name a plugin that is kept beside them."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def bundled(name: str) -> Path:
    """A file or folder of the project's `course/`, in a wheel or in a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "bundled"
    return (installed if installed.is_dir() else package.parent / "course") / name


def find_root(start: Path) -> Path | None:
    """The course folder that holds `start`, if any does."""
    start = start.resolve()
    return next((each for each in (start, *start.parents) if (each / MARKER).is_file()), None)


@dataclass(frozen=True)
class Course:
    """An nbgrader course folder of a format that this version can read."""

    root: Path

    @classmethod
    def open(cls, start: Path) -> Self:
        root = find_root(start)
        is_nbgraders = root is None and (start / SETTINGS).is_file()
        if is_nbgraders:
            root = find_root(nbgraders_root(start.resolve()))
        if root is None:
            step = "Change to your course folder, or make one with `boneyard init DIR`."
            raise BoneyardError(
                f"{start.resolve()} is not in a course folder: there is no {MARKER}. "
                + ("To use this nbgrader course, run `boneyard adopt`." if is_nbgraders else step)
            )
        _read_marker(root / MARKER)
        return cls(root)

    @cached_property
    def marker(self) -> dict[str, Any]:
        return _read_marker(self.root / MARKER)

    @property
    def seed(self) -> int:
        """Differs from one folder to the next."""
        return int(self.marker["seed"])

    @property
    def settings_file(self) -> Path:
        """An adopted course may not have one yet."""
        return self.root / SETTINGS

    @property
    def is_adopted(self) -> bool:
        return "adopted" in self.marker

    @property
    def working_folder(self) -> Path:
        """Where nbgrader is run. An adopted course's settings may put its root elsewhere."""
        folder = (self.root / self.marker.get("adopted", ".")).resolve()
        return folder if folder.is_dir() else self.root

    @property
    def config_as_written(self) -> Config:
        """An adopted course has Jupyter's shared settings too, as it had under nbgrader."""
        if not self.is_adopted:
            return read_settings([self.settings_file], self.root)
        allow_plugins_in(self.working_folder)
        return read_settings(settings_files(self.working_folder, self.root), self.working_folder)

    @cached_property
    def config(self) -> Config:
        """All of nbgrader's settings, which hold Boneyard's too. Paths start from this folder."""
        config = self.config_as_written
        config.CourseDirectory.root = str(self.root)
        if config.CourseDirectory.get("groupshared"):
            # The other instructors must be able to write the ledger's files too.
            os.umask(os.umask(0o077) & ~0o070)
        return config

    @property
    def gradebook(self) -> Path | str:
        """Its file, or the URL of a database that is not SQLite."""
        url = str(self.config.CourseDirectory.get("db_url") or "sqlite:///gradebook.db")
        scheme, _, file = url.partition(":///")
        return self.root / file if scheme == "sqlite" else url

    def step_folder(self, step: Step) -> Path:
        """Such as `submitted/`, under the name that the course's settings give it."""
        return self.root / self._step_name(step)

    def assignments(self) -> list[str]:
        found = self._names_in(self._path("source", ".", _ANY))
        return [name for name in found if self.notebooks(name)]

    def notebooks(self, assignment: str) -> list[Path]:
        """An assignment's source notebooks."""
        return sorted(self.source(assignment).glob("[!.]*.ipynb"))

    def require(self, assignment: str) -> None:
        if assignment not in self.assignments():
            raise BoneyardError(
                f"There is no assignment {assignment!r} in {self.step_folder('source')}. "
                f"Choose one of: {', '.join(self.assignments())}."
            )

    def source(self, assignment: str) -> Path:
        return self._path("source", ".", assignment)

    def release(self, assignment: str) -> Path:
        return self._path("release", ".", assignment)

    def handout(self, assignment: str) -> Path:
        return self.root / "handouts" / f"{assignment}.zip"

    def students_with_work(self, assignment: str) -> list[str]:
        return self._names_in(self._path("submitted", _ANY, assignment))

    def exported(self, name: str) -> Path:
        return self.root / "exports" / name

    def submitted(self, student: str, assignment: str) -> Path:
        return self._path("submitted", student, assignment)

    def autograded(self, student: str, assignment: str) -> Path:
        return self._path("autograded", student, assignment)

    def feedback(self, student: str, assignment: str) -> Path:
        return self._path("feedback", student, assignment)

    def _step_name(self, step: Step) -> str:
        return str(self.config.CourseDirectory.get(f"{step}_directory", step))

    def _path(self, step: Step, student: str, assignment: str) -> Path:
        structure = str(self.config.CourseDirectory.get("directory_structure", _STRUCTURE))
        names = {"student_id": student, "assignment_id": assignment}
        return self.root / structure.format(nbgrader_step=self._step_name(step), **names)

    @staticmethod
    def _names_in(path: Path) -> list[str]:
        """Each name that makes this the path of a folder, when it is put in place of `_ANY`."""
        folders = glob.glob(glob.escape(str(path)).replace(_ANY, "*") + os.sep)  # noqa: PTH207
        shape = re.compile(re.escape(str(path) + os.sep).replace(_ANY, "(.+)"), re.DOTALL)
        return sorted(match[1] for folder in folders if (match := shape.fullmatch(folder)))


def write_marker(root: Path, seed: int | None = None, adopted: Path | None = None) -> None:
    """Make `root` a course folder, with a seed of its own unless one is given."""
    seed = secrets.randbelow(10**9) + 1 if seed is None else seed
    lines = [f"format = {FORMAT}", f"seed = {seed}"]
    if adopted:
        relative = Path(os.path.relpath(adopted, root)).as_posix()
        lines.append(f"adopted = {json.dumps(relative, ensure_ascii=False)}")
    write_whole(root / MARKER, "".join(f"{line}\n" for line in lines).encode())


def _read_marker(marker: Path) -> dict[str, Any]:
    try:
        stored = tomllib.loads(marker.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError):
        stored = {}
    found = stored.get("format")
    if type(found) is not int or found < 1:
        raise BoneyardError(
            f"{marker} does not give the folder's format. Restore it from a backup; "
            f"in a folder made by this version it reads `format = {FORMAT}`."
        )
    if found > FORMAT:
        raise BoneyardError(
            f"This course folder has format {found}, from a later Boneyard; this one reads up "
            f"to format {FORMAT}. Nothing was changed. Upgrade Boneyard, and try again."
        )
    if found == FORMAT and type(stored.get("seed")) is not int:
        raise BoneyardError(f"The seed in {marker} must be a whole number, such as `seed = 2026`.")
    return stored


def connect_settings(settings: Path) -> None:
    """Add the lines that tell stock nbgrader of Boneyard, unless they are there."""
    text = settings.read_bytes() if settings.exists() else b""
    if b"autograder.stock.connect(" not in text:
        why = "# Formgrader's buttons and nbgrader's commands go through Boneyard in this course."
        with settings.open("a", encoding="utf-8") as file:
            file.write(f"\n{why}\n{CONNECTION}\n")
