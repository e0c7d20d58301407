name: boneyard-student
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - anywidget>=0.9.18
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.4
  - numpy>=1.26
