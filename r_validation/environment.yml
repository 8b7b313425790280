name: beam-r
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - r-base=4.5
  - rpy2
  - r-pmcmrplus
  - r-coin
  - r-irr
  - r-broom
  - r-reticulate
  - pip
