"""Run: starts a confined process for a student's code, and watches over it."""

from autograder.run.limits import RunLimits
from autograder.run.processes import SandboxError
from autograder.run.sandbox import Sandbox, unprotected
from autograder.run.session import Session

__all__ = ["RunLimits", "Sandbox", "SandboxError", "Session", "unprotected"]
