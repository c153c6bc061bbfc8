# Finding the Python package, and turning its replies into values and conditions.

state <- new.env(parent = emptyenv())
own_environment <- "r-assocx"

install_assocx <- function(source, python = NULL) {
  if (!is.character(source) || length(source) != 1 || is.na(source)) {
    data_error("source must be the path of a clone of assocx, or its git URL.")
  }
  if (!reticulate::virtualenv_exists(own_environment)) {
    requirement(source)
    reticulate::virtualenv_create(own_environment, python, version = ">=3.11", packages = NULL)
  }
  # reticulate's own installer passes its arguments through a shell unquoted.
  pip <- function(...) {
    arguments <- shQuote(c("-m", "pip", "install", ..., requirement(source)))
    if (system2(reticulate::virtualenv_python(own_environment), arguments) != 0) {
      setup_error("pip could not install assocx from ", source, "; its message is above.")
    }
  }
  pip()
  pip("--force-reinstall", "--no-deps") # a later commit may have the same version number
  message("assocx is installed. If Python has already started in this session, restart R.")
  invisible(reticulate::virtualenv_python(own_environment))
}

# Never a bare name: on PyPI that would be somebody else's package.
requirement <- function(source) {
  if (file.exists(file.path(source, "pyproject.toml"))) {
    return(normalizePath(source))
  }
  source <- sub("^(git@[^:/]+):", "ssh://\\1/", source)
  if (!grepl("^(git\\+)?(https?|ssh|git|file)://", source)) {
    data_error("'", source, "' is neither the top folder of a clone of assocx nor a git URL.")
  }
  paste0("git+", sub("^git\\+", "", source))
}

session <- function() {
  if (is.null(state$session)) {
    chosen <- reticulate::py_available() || nzchar(Sys.getenv("RETICULATE_PYTHON"))
    if (!chosen && reticulate::virtualenv_exists(own_environment)) {
      reticulate::use_virtualenv(own_environment, required = FALSE)
    }
    module <- tryCatch(import_session(), error = function(error) {
      setup_error(
        "The Python side of assocx could not be loaded. Run install_assocx(source), where source ",
        "is the path of a clone of assocx or its git URL, and restart R; or set RETICULATE_PYTHON ",
        "to a Python that has assocx.\n", conditionMessage(error)
      )
    })
    ours <- unname(getNamespaceVersion("assocx"))
    theirs <- reticulate::py_to_r(module$version)
    if (theirs != ours) {
      setup_error(
        "The R package is version ", ours, " and its Python side ", theirs,
        ". Install both from one source; see ?install_assocx."
      )
    }
    state$session <- module
  }
  state$session
}

import_session <- function() {
  # With no Python chosen, reticulate would download one, and that would lack assocx.
  if (!nzchar(Sys.getenv("RETICULATE_USE_MANAGED_VENV"))) {
    Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
    on.exit(Sys.unsetenv("RETICULATE_USE_MANAGED_VENV"))
  }
  reticulate::import("r_bridge.session", convert = FALSE)
}

ask_python <- function(name, arguments, canvas = NULL) {
  python <- session()
  # R can be called back from its own thread only.
  threads <- if (holds_function(arguments)) "1" else Sys.getenv("ASSOCX_THREADS")
  packed <- list(pack(arguments), pack(canvas))
  received(python$call(name, packed[[1]], threads, packed[[2]]))
}

holds_function <- function(x) {
  if (inherits(x, "assocx_result")) x <- attr(x, "call")
  is_container(x) && any(vapply(x, holds_function, logical(1))) ||
    is.function(x) && !inherits(x, "python.builtin.object")
}

received <- function(reply) {
  contents <- reticulate::py_to_r(reticulate::py_get_item(reply, 1L))
  for (fields in contents$conditions) {
    condition <- structure(fields[c("message", "python_traceback")], class = fields$class)
    if (inherits(condition, "error")) stop(condition) else warning(condition)
  }
  list(python = reticulate::py_get_item(reply, 0L), value = unpack(contents$value))
}

fail <- function(class, ...) stop(errorCondition(paste0(...), class = c(class, "assocx_error")))
data_error <- function(...) fail("assocx_data_error", ...)
setup_error <- function(...) fail("assocx_setup_error", ...)
