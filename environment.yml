# conda-forge supplies Python and a CPU-only torch; pyproject.toml declares everything else.
name: few-labels
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.10
  - torchaudio=2.10
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[course]
