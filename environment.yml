# conda env create -f environment.yml && conda run -n course --live-stream course
name: course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.18
  - ipykernel>=6.17.1
  - ipython>=7.34
  - ipywidgets>=7.7.1
  - jupyter_client>=7.4.9
  - jupyterlab>=4.4
  - llvmlite>=0.50,<0.51
  - locket>=1.0
  - loky>=3.5
  - matplotlib-base>=3.9
  - nbclient>=0.8
  - networkx>=3.3
  - numba>=0.68,<0.69
  - numpy>=2.0
  - psutil>=5.9.5
  - scipy>=1.14
  - threadpoolctl>=3.5
  # For the tests.
  - distributed>=2025.1
  - hypothesis>=6.130
  - nbval>=0.11
  - pandas>=2.2
  - pytest>=8.3
  - pytest-xdist>=3.6
  - pip
  - pip:
      - playwright>=1.50
      - --editable .
