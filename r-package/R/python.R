# Finding a Python that has beam, and setting one up.

state <- new.env(parent = emptyenv())
environment_name <- "r-beamstats"
bridge_module <- "beam._beamstats"
protocol <- 3L

has_beam <- function(python) {
  code <- sprintf("import importlib.util as u, sys; sys.exit(not u.find_spec('%s'))", bridge_module)
  file.exists(python) &&
    suppressWarnings(system2(python, c("-c", shQuote(code)), stdout = FALSE, stderr = FALSE)) == 0
}

# The Pythons to try. One that the user has chosen is the only one.
candidates <- function() {
  if (nzchar(chosen <- Sys.getenv("RETICULATE_PYTHON")) && chosen != "managed") {
    return(path.expand(chosen))
  }
  # Left to itself, reticulate would download a Python, which cannot have beam.
  before <- Sys.getenv("RETICULATE_USE_MANAGED_VENV")
  Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
  on.exit(Sys.setenv(RETICULATE_USE_MANAGED_VENV = before))
  found <- reticulate::py_discover_config()
  if (any(grepl("^RETICULATE_PYTHON(_ENV)?$|^use_python\\(\\)", found$forced))) {
    return(found$python)
  }
  own <- if (reticulate::virtualenv_exists(environment_name)) {
    reticulate::virtualenv_python(environment_name)
  }
  setdiff(c(own, found$python, Sys.which(c("python3", "python"))), "")
}

refuse_setup <- function(problem) {
  advice <- paste(
    "To set one up, run this command in a clone of beam, and then restart R:",
    "  Rscript r-package/tools/install.R",
    "To use a Python that already has beam, set RETICULATE_PYTHON to its path before R starts it.",
    "Do not run `pip install beam`: that name on PyPI belongs to another project.",
    sep = "\n"
  )
  refuse(paste(problem, advice, sep = "\n"), class = "beam_setup_error")
}

# Python is started only once it is known to have beam, because R cannot change to another later.
choose_python <- function() {
  tried <- candidates()
  python <- Find(has_beam, tried)
  if (is.null(python)) {
    refuse_setup(sprintf(
      "beamstats needs a Python that has beam, and found none. It tried: %s.",
      if (length(tried)) toString(tried) else "nothing, since there is no Python"
    ))
  }
  reticulate::use_python(python, required = TRUE)
}

bridge <- function() {
  if (is.null(state$bridge)) {
    if (!reticulate::py_available()) choose_python()
    module <- tryCatch(reticulate::import(bridge_module), error = function(error) {
      refuse_setup(sprintf(
        "beamstats needs a Python that has beam. R is using %s, which could not import it: %s",
        reticulate::py_exe(), strsplit(conditionMessage(error), "\n")[[1]][1]
      ))
    })
    if (module$PROTOCOL != protocol) {
      refuse_setup("beamstats needs a Python that has beam from the same release as beamstats.")
    }
    state$bridge <- module
  }
  state$bridge
}

beam_python <- function() {
  bridge()
  reticulate::py_exe()
}

beam_setup <- function(clone, python = NULL) {
  if (!file.exists(file.path(clone, "src", "beam", "_beamstats"))) {
    refuse(sprintf("`clone` must be the folder of a clone of beam, and %s is not one.", clone))
  }
  if (!reticulate::virtualenv_exists(environment_name)) {
    if (is.null(python)) python <- reticulate::virtualenv_starter(">=3.11")
    if (is.null(python)) {
      refuse("beam needs Python 3.11 or later. Install it, or give its path as `python`.")
    }
    reticulate::virtualenv_create(environment_name, python, packages = FALSE)
  }
  python <- reticulate::virtualenv_python(environment_name)
  # An absolute path cannot be mistaken for the name of a package on PyPI.
  source <- paste0(normalizePath(clone), "[excel,parquet]")
  if (system2(python, c("-m", "pip", "install", "--quiet", shQuote(source))) != 0) {
    refuse("pip could not install beam, for the reason above. Building it needs a C compiler.")
  }
  invisible(python)
}
