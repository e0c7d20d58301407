"""What Boneyard tells an instructor to put right."""


class BoneyardError(Exception):
    """Shown without a traceback. The message names the cause and the next step."""


def with_step(cause: str, step: str) -> str:
    """A reason to hold a mark. The student may read the `cause`, but not the `step`."""
    return f"{cause}\n{step}"


def cause_of(reason: str) -> str:
    return reason.partition("\n")[0]


def in_a_line(*reasons: str) -> str:
    return " ".join(reasons).replace("\n", " ")
