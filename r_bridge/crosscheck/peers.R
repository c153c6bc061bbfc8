# Calls to the R packages that assocx is compared with. Each takes plain data and uses nothing of
# ours. `gbi` is groups by animals, `period` numbers each group's period, and `W` is a matrix of
# ties with 0 on its diagonal.

quietly <- function(value) {
  utils::capture.output(invisible(suppressMessages(suppressWarnings(force(value)))))
  value
}

asnipe_by_group <- function(gbi, index) asnipe::get_network(gbi, "GBI", index)

asnipe_with_times <- function(gbi, period, index) {
  asnipe::get_network(gbi, "GBI", index, times = period)
}

asnipe_by_period <- function(gbi, period, index, occurrences) {
  ids <- colnames(gbi)
  groups <- lapply(seq_len(nrow(gbi)), function(row) ids[gbi[row, ] > 0])
  periods <- function(...) {
    asnipe::get_sampling_periods(groups, period, 1, data_format = "groups", ...)
  }
  seen <- if (occurrences) periods(return = "occ")
  asnipe::get_network(periods(), "SP", index, occurrences = seen)[ids, ids]
}

asnipe_lagged <- function(gbi, period, ...) {
  rates <- asnipe::LAR(gbi, period, 1, ...)
  data.frame(lag = round(exp(rates[, 1])) - 1, rate = rates[, 2], row.names = NULL)
}

# Empty first columns are the ones left out, and times of one width sort the same as text.
asnipe_lagged_padded <- function(gbi, period) {
  span <- max(period)
  padded <- rbind(0, cbind(matrix(0, nrow(gbi), span), unname(gbi)))
  asnipe_lagged(padded, c(0, period + 2 * 10^nchar(span)), max_time = span - 1)
}

asnipe_mrqap <- function(y, a, b) {
  fit <- asnipe::mrqap.dsp(y ~ a + b, randomisations = 2)
  list(coefficients = unname(fit$coefficients), t = unname(fit$test.statistic), df = fit$df.residual)
}

sna_mrqap <- function(y, a, b, n) {
  fit <- sna::netlm(y, list(a, b), mode = "graph", nullhyp = "qapspp", reps = n)
  rsquared <- 1 - var(fit$residuals) / var(y[lower.tri(y)])
  list(coefficients = fit$coefficients, p = fit$pgreqabs, rsquared = rsquared)
}

stats_wilson <- function(x, d) {
  t(mapply(function(x, d) prop.test(x, d, correct = FALSE)$conf.int, x, d))
}

VGAM_differentiation <- function(x, d, n) {
  unlikelihood <- function(theta) {
    -sum(n * VGAM::dbetabinom(x, d, plogis(theta[1]), plogis(theta[2]), log = TRUE))
  }
  pooled <- sum(n * x) / sum(n * d)
  fit <- minimum(unlikelihood, expand.grid(qlogis(pooled), c(-5, -2, 1)))
  # On its way to S = 0, the binomial, the density is lost in rounding before the search arrives.
  if (plogis(fit$par[[2]]) < 1e-7) {
    return(c(S = 0, mean = pooled))
  }
  mean <- plogis(fit$par[[1]])
  c(S = sqrt(plogis(fit$par[[2]]) * (1 - mean) / mean), mean = mean)
}

minimum <- function(objective, starts) {
  fits <- apply(starts[is.finite(apply(starts, 1, objective)), ], 1, function(start) {
    control <- list(reltol = 1e-15, maxit = 3000)
    fit <- optim(start, objective, control = control)
    optim(fit$par, objective, control = control)
  })
  fits[[which.min(vapply(fits, function(fit) fit$value, numeric(1)))]]
}

# Each model's curve. Shares are on the logit scale and rates on the log scale.
decay_curves <- list(
  "rapid + casual" = function(lag, share, rate) (1 - plogis(share)) * exp(-exp(rate) * lag),
  "permanent + casual" = function(lag, share, rate) {
    plogis(share) + (1 - plogis(share)) * exp(-exp(rate) * lag)
  }
)

decay_starts <- function(lag) expand.grid(share = c(-2, 1), rate = -log(max(lag)) * c(0, 0.5, 1))

decay_estimates <- function(theta) c(plogis(theta[[1]]), exp(theta[[2]]))

stats_likelihood <- function(model, lag, repeats, potential) {
  unlikelihood <- function(theta) {
    g <- decay_curves[[model]](lag, theta[1], theta[2])
    -sum((repeats * log(g))[repeats > 0], ((potential - repeats) * log1p(-g))[repeats < potential])
  }
  fit <- minimum(unlikelihood, decay_starts(lag))
  list(params = decay_estimates(fit$par), llf = -fit$value)
}

stats_least_squares <- function(model, lag, observed) {
  curve <- decay_curves[[model]]
  fits <- apply(decay_starts(lag), 1, simplify = FALSE, function(start) {
    nls(observed ~ curve(lag, share, rate),
      start = as.list(start), algorithm = "port",
      control = list(maxiter = 500, eval.max = 1000, rel.tol = 1e-13, warnOnly = TRUE)
    ) |> tryCatch(error = function(error) NULL) # a start at which the gradient is singular
  })
  fits <- Filter(Negate(is.null), fits)
  fit <- fits[[which.min(vapply(fits, deviance, numeric(1)))]]
  list(params = decay_estimates(coef(fit)), squares = deviance(fit))
}

rCLIFII_lagged <- function(labels, period) {
  # rCLIFII tells pairs of groups apart by a polynomial of their labels, which whole numbers can
  # share. Random labels do not.
  labels[] <- c(0, runif(max(labels), 1, 2))[labels + 1]
  rates <- rCLIFII::lar_nonparametric_estimation(labels, period, mtau = Inf)
  data.frame(repeats = rates$g_m, potential = rates$g_n)
}

rCLIFII_identification <- function(seen, period) {
  rates <- rCLIFII::lir_nonparametric_estimation(seen, colSums(seen), period, mtau = Inf)
  data.frame(repeats = rates$R_m, potential = rates$R_n)
}

# Curveball within each stratum of groups, then the simple ratio over `period`.
vegan_null <- function(gbi, stratum, period, n) {
  rows <- split(seq_len(nrow(gbi)), stratum)
  draws <- array(gbi, c(dim(gbi), n))
  for (row in rows) {
    present <- which(colSums(gbi[row, , drop = FALSE]) > 0)
    if (min(length(row), length(present)) < 2) next
    steps <- 10 * (length(row) + length(present))
    model <- vegan::nullmodel(gbi[row, present], "curveball")
    draws[row, present, ] <- simulate(model, n, burnin = 10 * steps, thin = steps)
  }
  statistics <- apply(draws, 3, function(draw) {
    seen <- rowsum(draw, period) > 0
    both <- crossprod(seen)
    x <- if (anyDuplicated(period)) {
      Reduce(`+`, lapply(rows, function(row) crossprod(draw[row, , drop = FALSE]) > 0))
    } else {
      both
    }
    index <- (x / (outer(diag(both), diag(both), "+") - both))[lower.tri(x)]
    c(mean = mean(index), sd = sqrt(mean((index - mean(index))^2)), nonzero = mean(index > 0))
  })
  as.data.frame(t(statistics))
}

vegan_mantel <- function(y, a, b, n) {
  plain <- vegan::mantel(as.dist(y), as.dist(a), permutations = n)
  list(
    pearson = plain$statistic,
    null = plain$perm,
    spearman = vegan::mantel(as.dist(y), as.dist(a), "spearman", permutations = 0)$statistic,
    partial = vegan::mantel.partial(as.dist(y), as.dist(a), as.dist(b), permutations = 0)$statistic
  )
}

graph_of <- function(W) igraph::graph_from_adjacency_matrix(W, "undirected", weighted = TRUE)

igraph_measures <- function(W) {
  graph <- graph_of(W)
  strength <- igraph::strength(graph)
  eigenvector <- igraph::eigen_centrality(graph)$vector
  reach <- as.vector(igraph::as_adjacency_matrix(graph, attr = "weight") %*% strength)
  data.frame(
    strength = strength,
    degree = igraph::degree(graph),
    eigenvector = eigenvector / sqrt(sum(eigenvector^2)),
    reach = reach,
    affinity = reach / strength,
    clustering = igraph::transitivity(graph, "barrat"),
    betweenness = igraph::betweenness(graph, weights = 1 / igraph::E(graph)$weight)
  )
}

igraph_modularity <- function(W, membership) {
  graph <- graph_of(W)
  igraph::modularity(graph, membership, weights = igraph::E(graph)$weight)
}

igraph_tree <- function(W) {
  graph <- graph_of(W)
  sum(igraph::E(igraph::mst(graph, weights = -igraph::E(graph)$weight))$weight)
}

# Runs one of the above, and leaves the session's random numbers as they were.
ask <- function(name, arguments, seed) {
  before <- globalenv()$.Random.seed
  on.exit({
    rm(".Random.seed", envir = globalenv())
    if (!is.null(before)) assign(".Random.seed", before, globalenv())
  })
  set.seed(seed)
  tryCatch(
    list(value = quietly(do.call(name, arguments))),
    error = function(error) list(error = conditionMessage(error))
  )
}

version_of <- function(package) {
  if (quietly(requireNamespace(package, quietly = TRUE))) format(utils::packageVersion(package))
}
