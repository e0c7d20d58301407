# Everything that the course, the grader and the tests use. Then add Boneyard itself:
#   pip install -e '.[test]'
name: boneyard
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - anywidget>=0.9.18
  - charset-normalizer>=3.4
  - filelock>=3.16
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.4
  - markdown-it-py>=3.0
  - matplotlib-base>=3.8
  - msgspec>=0.19
  - nbgrader>=0.9.5,<0.10
  - nbval
  - numpy>=1.26
  - pip
  - openpyxl>=3.1
  - psutil>=5.9
  - pytest
  - python-dateutil>=2.8
  - pyyaml>=6.0
  - rich>=13.7
  - typer>=0.15
