"""What a notebook's kernel and the course's libraries give it, for the sandbox to give too."""

import ast
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import NamedTuple

from jupyter_core.paths import jupyter_path
from traitlets.config import Config
from traitlets.config.loader import KVArgParseConfigLoader

from autograder.course.assignment import Assignment, Lesson
from autograder.course.folder import STEPS, Course
from autograder.course.settings import RunLimits, stock_setting
from autograder.errors import BoneyardError
from autograder.sandbox import processes

_OWN_KERNEL = "python3"
_SCRIPTS = Path(sys.executable).parent.resolve()
_IPYKERNEL = re.compile(r"(-(X\S+|[sEuB]) )*-m ipykernel(_launcher)? -f \{connection_file\}")
_CURE = f'or set c.Execute.kernel_name = "{_OWN_KERNEL}" to use the Python that Boneyard runs in.'
_START_UP = {"exec_lines", "exec_files", "extensions", "extra_extensions", "code_to_run"}
_START_UP |= {"matplotlib", "pylab"}
_SET_BY_MAGIC = ("InlineBackend", "InteractiveShell", "ZMQInteractiveShell", "PlainTextFormatter")


class Kernel(NamedTuple):
    """`start_up` is code to run before the first cell.

    Modules are looked for in `folders`. Of those, only the `libraries` can be read.
    """

    variables: dict[str, str]
    start_up: list[str]
    folders: list[str]
    libraries: list[str]


def launch_of(course: Course, lessons: Sequence[Lesson]) -> tuple[dict[str, str], list[str]]:
    """The variables and the start-up code that these notebooks' kernel has."""
    config, variables = course.config, RunLimits(config=course.config).environment
    names = _kernel_names(course, lessons)
    if not (found := [_read_kernel(name, lesson, variables) for name, lesson in names.items()]):
        return variables, []
    if any(each != found[0] for each in found):
        raise BoneyardError(
            f"{' and '.join(names.values())} have different kernels ({', '.join(names)}). Give "
            "an assignment's notebooks one kernel, or name one in c.Execute.kernel_name."
        )
    own, arguments = found[0]
    arguments += map(str, stock_setting(config, "Execute", "extra_arguments", [], list))
    return variables | own, [*_start_up(arguments, course)] if arguments else []


def absent_kernels(course: Course, lessons: Sequence[Lesson]) -> set[str]:
    """Notebooks often name one from their author's laptop. Boneyard's Python stands in."""
    return {name for name in _kernel_names(course, lessons) if not _spec_of(name)} - {_OWN_KERNEL}


def _kernel_names(course: Course, lessons: Sequence[Lesson]) -> dict[str, str]:
    """Each with a notebook that uses it. To Jupyter, `python` is its own."""
    forced = stock_setting(course.config, "Execute", "kernel_name", "", str)
    named = {forced or e.metadata.get("kernelspec", {}).get("name"): e.name for e in lessons}
    return {_OWN_KERNEL if name in (None, "", "python") else name: named[name] for name in named}


def _spec_of(name: str) -> Path | None:
    files = (file for top in jupyter_path("kernels") for file in Path(top).glob("*/kernel.json"))
    return next((file for file in files if file.parent.name.lower() == name.lower()), None)


def _read_kernel(
    name: str, lesson: str, variables: dict[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Its own variables, and its arguments for IPython."""
    if (file := _spec_of(name)) is None:
        return {}, []
    about = f"{lesson} uses the kernel {name!r}"
    try:
        spec = json.loads(file.read_bytes())
        python, *options = spec["argv"]
        known = {**os.environ, **variables}
        own = {k: Template(v).safe_substitute(known) for k, v in spec.get("env", {}).items()}
        end = options.index("{connection_file}") + 1
        is_plain = _is_our_python(python) and _IPYKERNEL.fullmatch(" ".join(options[:end]))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BoneyardError(f"{about}, but {file} is damaged. Put it right, {_CURE}") from error
    if not is_plain:
        cure = _CURE if name != _OWN_KERNEL else "or run `python -m ipykernel install --user` here."
        raise BoneyardError(
            f"{about}, which starts `{' '.join(spec['argv'])}`. Boneyard runs notebooks only with "
            f"ipykernel, in its own Python. Install Boneyard in that one, {cure}"
        )
    return own, options[end:]


def _is_our_python(command: str) -> bool:
    """Jupyter takes a bare name for its own. An environment is told by its folder, not its link."""
    if (path := Path(command)).name == command:
        return command in ("python", "python3", "python{}.{}".format(*sys.version_info))
    return path.name.startswith("python") and path.parent.resolve() == _SCRIPTS


def _start_up(arguments: list[str], course: Course) -> Iterator[str]:
    """The code that does what these arguments to IPython would."""
    from IPython.core.shellapp import InteractiveShellApp, shell_aliases, shell_flags

    def refuse(what: object) -> BoneyardError:
        return BoneyardError(
            f"Boneyard cannot give the kernel `{what}`. Take it out of c.Execute.extra_arguments, "
            "or of kernel.json."
        )

    loader = KVArgParseConfigLoader(
        arguments, aliases=dict(shell_aliases), flags=shell_flags, classes=[InteractiveShellApp]
    )
    try:
        asked = loader.load_config()
    except SystemExit:
        raise refuse(" ".join(arguments)) from None
    own = {**asked.pop("InteractiveShellApp", {}), **asked.pop("IPKernelApp", {})}
    asked.pop("HistoryManager", None)
    if unknown := [*loader.extra_args, *own.keys() - _START_UP, *asked.keys() - {*_SET_BY_MAGIC}]:
        raise refuse(unknown[0])
    for section, values in asked.items():
        for name, text in values.items():
            value = str(text) if isinstance(text, str) else text
            with suppress(ValueError, SyntaxError):
                value = ast.literal_eval(value)
            yield f"%config {section.removeprefix('ZMQ')}.{name} = {value!r}"
    app = InteractiveShellApp(config=Config({"InteractiveShellApp": own}))
    yield from (f"%{name} inline" for name in ("matplotlib", "pylab") if name in own)
    yield from (f"%load_ext {name}" for name in (*app.extensions, *app.extra_extensions))
    yield from app.exec_lines
    yield from ((course.root / name).read_text(encoding="utf-8") for name in app.exec_files)
    yield from filter(None, [app.code_to_run])


def with_libraries(
    course: Course, assignment: Assignment, kernel: Kernel, code: str, modules: Sequence[str]
) -> Kernel:
    """Add the folders on its PYTHONPATH, and those that the instructor's `modules` come from."""
    paths = [*filter(None, kernel.variables.get("PYTHONPATH", "").split(os.pathsep))]
    declared = [*_outside(course, assignment, paths)]
    search = [*map(str, [*declared, *_outside(course, assignment, _paths_in(code))]), *sys.path]
    folders = [*declared, *(Path(each) for each in paths if not Path(each).is_absolute())]
    libraries = [each for each in declared if not _is_wide(course, each)]
    usual = [Path(each).resolve() for each in processes.readable(with_programs=False)]
    for name in {module.partition(".")[0] for module in modules} - sys.stdlib_module_names:
        for place in (p for p in _places_of(name, search) if not any(map(p.is_relative_to, usual))):
            if place.is_dir() and _is_wide(course, place.resolve()):
                raise BoneyardError(
                    f"{assignment.name} imports {name} from {place}, which students' code may not "
                    "read. Move that library to a folder of its own."
                )
            is_whole = str(place.parent) in search and not _is_wide(course, place.parent)
            folders.append(place.parent)
            libraries += [place, place.parent] if is_whole else [place]
    return kernel._replace(
        folders=[*map(str, dict.fromkeys(folders))], libraries=sorted({*map(str, libraries)})
    )


def _outside(course: Course, assignment: Assignment, paths: Iterable[str]) -> Iterator[Path]:
    """The folders that these lead to, from where nbgrader runs a notebook, or its author does."""
    for path in map(os.path.expanduser, paths):
        for start in course.autograded("student", assignment.name), course.source(assignment.name):
            folder = os.path.normpath(start / path)
            is_inside = not Path(path).is_absolute() and Path(folder).is_relative_to(start)
            if os.path.isdir(folder) and not is_inside:  # noqa: PTH112 (any text may be tried)
                yield Path(folder).resolve()


def _paths_in(code: str) -> Iterator[str]:
    """What code that changes `sys.path` may add to it: any text, or the texts of one call."""
    for node in ast.walk(ast.parse(code)) if re.search(r"\bsys\.path\b|addsitedir", code) else ():
        parts = node.args if isinstance(node, ast.Call) else [node]
        texts = [e.value for e in parts if isinstance(e, ast.Constant) and isinstance(e.value, str)]
        yield "/".join(texts)


def _places_of(name: str, search: list[str]) -> list[Path]:
    """A module's file, or a package's folders. An editable install has a finder of its own."""
    with suppress(ValueError):
        if spec := PathFinder.find_spec(name, search) or find_spec(name):
            places = spec.submodule_search_locations or [str(spec.origin)] * spec.has_location
            return [Path(each).parent.resolve() / Path(each).name for each in places]
    return []


def _is_wide(course: Course, folder: Path) -> bool:
    """Does it hold more than a library: the course, its students' work, or someone's home?"""
    closed = [course.step_folder(step).resolve() for step in STEPS]
    held = [course.root, course.working_folder, Path.home().resolve(), *closed]
    is_in_a_step = any(map(folder.is_relative_to, closed))
    return is_in_a_step or any(each.is_relative_to(folder) for each in held)
