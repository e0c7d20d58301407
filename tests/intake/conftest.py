import shutil

import pytest

from autograder.folder.course import KIT, Course


@pytest.fixture
def course(pristine, tmp_path):
    """With `pig` alone, and no kit, which makes it much quicker to copy."""
    others = set(pristine.assignments()) - {"pig"}
    left_out = shutil.ignore_patterns(KIT, *others, *(f"{name}.zip" for name in others))
    return Course.open(shutil.copytree(pristine.root, tmp_path / "cours d'été", ignore=left_out))
