"""The model answers, as text and as live classes."""

import linecache

from autograder.demo.work import model_answers
from autograder.folder.course import bundled

MODELS = {
    name: text
    for folder in bundled("source").iterdir()
    for name, text in model_answers(folder).items()
}
EXERCISES = [name for name in MODELS if not name.endswith("_why")]


def edited(name, old, new):
    assert old in MODELS[name], f"{name} has no {old!r}"
    return MODELS[name].replace(old, new)


def live(**changed):
    """A notebook's globals, once every answer cell has been run."""
    namespace = {"__name__": "__main__"}
    for name in EXERCISES:
        text, file = changed.get(name, MODELS[name]), f"<your {name}>"
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        exec(compile(text, file, "exec"), namespace)
    return namespace


def examine(examiner, name, **changed):
    """The hidden checks' verdicts on one exercise, with model answers wherever none is given."""
    answers = {each: (changed.get(each, MODELS[each]),) for each in EXERCISES}
    return examiner.examine(answers, [name])


def failing(examination):
    return {check for check, verdict in examination.verdicts.items() if not verdict.passed}


def lost(result):
    """The cells of a graded hand-in that scored 0."""
    return {cell for cells in result.scores.values() for cell, score in cells.items() if score == 0}
