gbi <- cbind(Ansa = c(1, 1, 0), Brio = c(1, 0, 1), Cato = c(0, 1, 0))
from_gbi(gbi, time = c(1, 2, 2))
