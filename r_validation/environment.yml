name: beam-r
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - r-base=4.5
  - rpy2
  - r-pmcmrplus
  - r-sandwich
  - r-coin
  - r-irr
  - r-broom
  - r-reticulate
  - r-desctools
  - r-exactranktests
  - r-lme4
  - r-psych
  - r-boot
  - r-testthat
  - r-knitr
  - r-rmarkdown
  - r-ggplot2
  - r-bit64
  - r-tibble
  - pandoc
  - pip
