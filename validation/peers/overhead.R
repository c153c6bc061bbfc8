# The processor time of a call from R beside the same call in Python, on the medium study.
# From the top of the checkout, with the R package installed: Rscript validation/peers/overhead.R
# The target is at most 1.5 times Python's time plus 50 ms.

library(assocx)
repeats <- 7
file <- tempfile(fileext = ".nc")
invisible(power_associations_per_dyad(0.5))
python <- reticulate::py_run_string(convert = FALSE, "
import sys, time, timeit
sys.path.insert(0, '.')
import assocx as asx
from validation.speed.studies import study as shape
study = shape('medium')
table = asx.to_sightings(study)[['time', 'group', 'individual']]
index = asx.association_index(study)
clan = asx.same_attribute(study, 'clan')
lar = asx.lagged_association_rate(study)
def best(code, repeats):
    return min(timeit.repeat(code, timer=time.process_time, number=1, repeat=repeats, globals=globals()))
")
invisible(python$asx$save_study(python$study, file))
study <- load_study(file)
table <- as.data.frame(study)[c("time", "group", "individual")]
index <- association_index(study)
clan <- same_attribute(study, "clan")
lar <- lagged_association_rate(study)

calls <- c(
  "from_sightings(table)" = "asx.from_sightings(table)",
  "describe_study(study)" = "asx.describe_study(study)",
  "subset_study(study, min_sightings = 5)" = "asx.subset_study(study, min_sightings=5)",
  "to_sightings(study)" = "asx.to_sightings(study)",
  "association_index(study)" = "asx.association_index(study)",
  "confint(index)" = "index.conf_int()",
  "as.data.frame(index)" = "index.to_frame()",
  "social_differentiation(study)" = "asx.social_differentiation(study)",
  "preference_test(study, 199, rng = 1)" = "asx.preference_test(study, 199, rng=1)",
  "lagged_association_rate(study)" = "asx.lagged_association_rate(study)",
  "fit_decay(lar, 'permanent + casual')" = "lar.fit('permanent + casual')",
  "compare_models(lar)" = "lar.compare_models()",
  "network_measures(index)" = "asx.network_measures(index)",
  "find_communities(index, rng = 1)" = "asx.find_communities(index, rng=1)",
  "mantel_test(index, clan, n_permutations = 199)" = "asx.mantel_test(index, clan, n_permutations=199)",
  "mrqap(index, list(clan = clan), 199)" = "asx.mrqap(index, {'clan': clan}, n_permutations=199)"
)

milliseconds <- function(call, fresh) {
  times <- replicate(repeats, {
    if (fresh) assign("cache", Filter(function(entry) !identical(entry$key, study), assocx:::state$cache), assocx:::state)
    sum(system.time(eval(str2lang(call)), gcFirst = FALSE)[1:2])
  })
  1000 * min(times)
}

timed <- data.frame(
  python = vapply(calls, function(code) 1000 * reticulate::py_to_r(python$best(code, as.integer(repeats))), 0),
  r = vapply(names(calls), milliseconds, 0, fresh = FALSE),
  r_study_rebuilt = vapply(names(calls), milliseconds, 0, fresh = TRUE)
)
timed$allowed <- 1.5 * timed$python + 50
print(cbind(round(timed), met = pmax(timed$r, timed$r_study_rebuilt) <= timed$allowed), width = 120)
