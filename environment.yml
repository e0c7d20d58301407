# Everything that the course, the grader and the tests use. Then add Boneyard itself:
#   pip install -e '.[test]'
name: boneyard
channels:
  - conda-forge
dependencies:
  - python>=3.11.4,<3.14
  - alembic>=1.13
  - anywidget>=0.9.18
  - charset-normalizer>=3.5.2
  - filelock>=3.16
  - ipykernel>=6.29
  - ipython>=8.20
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyter_core>=5.7
  - jupyter_server>=2.21.1
  - jupyterlab>=4.4
  - jupytext>=1.16
  - markdown-it-py>=3.0
  - markupsafe>=2.1
  - msgspec>=0.19
  - nbconvert>=7.16
  - nbformat>=5.10
  - nbgrader>=0.9.5,<0.10
  - nbval
  - nh3>=0.3.7
  - numpy>=1.26
  - openpyxl>=3.1
  - pathvalidate>=3.2
  - pip
  - psutil>=5.9
  - pypdf>=6.0
  - pytest
  - python-tzdata>=2024.1
  - pyyaml>=6.0
  - rich>=13.8
  - sqlalchemy>=2.0.30
  - tornado>=6.4
  - traitlets>=5.14
  - typer>=0.16
  - pip:
      - clevercsv>=0.8.3
      # Earlier versions, such as conda-forge's 1.4.3, misread some times.
      - dateparser>=1.5.1
      - latex2mathml>=3.81
