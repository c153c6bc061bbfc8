# Time jobs in R. Usage: Rscript time_r.R JOBS.json OUT.json, as time_python.py.
library(assocx)
arguments <- commandArgs(TRUE)
plan <- jsonlite::read_json(arguments[1])
options(warn = -1)
grDevices::pdf(NULL)

once <- function(job) {
  setwd(job$folder)
  names <- new.env()
  names$study <- load_study("study.nc")
  for (line in job$setup) eval(str2lang(line), names)
  code <- str2lang(job$code)
  start <- Sys.time()
  eval(code, names)
  as.numeric(Sys.time() - start, units = "secs")
}

measured <- function(job) {
  start <- Sys.time()
  times <- numeric()
  while (length(times) < 5 && as.numeric(Sys.time() - start, units = "secs") < 0.5) {
    times <- c(times, once(job))
  }
  peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  list(seconds = min(times), mib = as.numeric(gsub("\\D", "", peak)) / 1024)
}

in_child <- function(job) {
  child <- parallel::mcparallel(tryCatch(measured(job),
    assocx_data_error = function(e) list(refused = conditionMessage(e)),
    error = function(e) list(failed = conditionMessage(e))
  ))
  reply <- parallel::mccollect(child, wait = FALSE, timeout = job$limit)
  if (is.null(reply)) {
    tools::pskill(child$pid, tools::SIGKILL)
    parallel::mccollect(child)
    return(list(over = job$limit))
  }
  if (is.null(reply[[1]])) list(failed = "the process ended") else reply[[1]]
}

for (job in plan$warm_up) tryCatch(once(job), assocx_data_error = function(e) NULL)
jsonlite::write_json(lapply(plan$jobs, in_child), arguments[2], auto_unbox = TRUE, digits = NA)
