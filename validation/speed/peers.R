# Time the installed R peers on the inputs that peers.py wrote. Usage: Rscript peers.R FOLDER
# Each gets its input ready-made, and its best time counts.
setwd(commandArgs(TRUE)[1])
options(warn = -1)
square <- function(name) unname(as.matrix(read.csv(paste0(name, ".csv"), header = FALSE)))
rows <- read.csv("rows.csv")
n <- max(rows$individual)
days <- sort(unique(rows$day))
rows$period <- match(rows$day, days)
gbi <- matrix(0, max(rows$group), n)
gbi[cbind(rows$group, rows$individual)] <- 1
by_day <- matrix(0, n, length(days))
# rCLIFII confuses some small group numbers, so groups get scattered ones.
set.seed(1)
scattered <- function(group) sample(4000)[group - min(group) + 1]
by_day[cbind(rows$individual, rows$period)] <- ave(rows$group, rows$period, FUN = scattered)
periods <- array(0, c(length(days), n, n))
for (p in seq_along(days)) periods[p, , ] <- outer(by_day[, p], by_day[, p], "==") * (by_day[, p] > 0)
x <- square("x")
d <- square("d")
y <- square("y")
a <- square("a")
b <- square("b")
e <- square("e")
lower <- function(m) m[lower.tri(m)]

results <- list()
timed <- function(job, peer, run, per = 1) {
  if (!requireNamespace(peer, quietly = TRUE)) {
    return(invisible())
  }
  times <- numeric()
  while (length(times) < 5 && sum(times) < 3) {
    start <- Sys.time()
    utils::capture.output(value <- suppressMessages(run()))
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  results[[length(results) + 1]] <<- list(
    job = job, peer = peer, version = format(utils::packageVersion(peer)),
    seconds = min(times) / per, value = I(as.numeric(value))
  )
}

timed("index, by group", "aninet", function() {
  aninet::get_numerator(gbi, "GBI") / aninet::get_denominator(gbi, "SRI", "GBI")
})
timed("index, by group", "asnipe", function() lower(asnipe::get_network(gbi, "GBI", "SRI")))
timed("index, by period", "aninet", function() {
  aninet::get_numerator(periods, "SP") / aninet::get_denominator(periods, "SRI", "SP")
})
timed("social differentiation", "aninet", function() {
  aninet::social_differentiation(lower(x), lower(d), nsim = 1)[2, 1]
})
timed("lagged rate, with jackknife", "rCLIFII", function() {
  counts <- rCLIFII::lar_nonparametric_estimation(by_day, days, mtau = 1000)
  (counts$g_m / counts$g_n)[counts$g_n > 0]
})
timed("Mantel", "vegan", function() vegan::mantel(as.dist(y), as.dist(a), permutations = 999)$statistic)
permutations <- if (n > 200) 10 else 100
timed("MRQAP", "asnipe", per = permutations, function() {
  asnipe::mrqap.dsp(y ~ a + b + e, randomisations = permutations)$coefficients
})
timed("MRQAP", "sna", per = permutations, function() {
  sna::netlm(y, list(a, b, e), mode = "graph", nullhyp = "qapspp", reps = permutations)$coefficients
})
jsonlite::write_json(results, "peers.json", auto_unbox = TRUE, digits = NA, na = "null")
