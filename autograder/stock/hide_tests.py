"""Keeps hidden tests out of the pages that stock `nbgrader generate_feedback` writes."""

from typing import Any

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor
from nbgrader.utils import is_grade, is_solution, is_task


class HideTests(NbGraderPreprocessor):
    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if is_task(cell):
            ClearMarkScheme(parent=self).preprocess_cell(cell, resources, index)
        elif is_grade(cell) and not is_solution(cell):
            ClearHiddenTests(parent=self).preprocess_cell(cell, resources, index)
            for output in cell.get("outputs", []):
                # A traceback quotes the lines round the one that failed.
                if output.output_type == "error":
                    output.traceback = [f"{output.ename}: {output.evalue}"]
        return cell, resources
