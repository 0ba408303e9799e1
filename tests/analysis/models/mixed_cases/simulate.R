# Usage: Rscript simulate.R FOLDER [SEED]. Writes the simulated trials of five of the cases.
arguments <- commandArgs(TRUE)
set.seed(if (length(arguments) > 1) as.integer(arguments[2]) else 1)

deviations <- function(sd, ...) {
  groups <- interaction(..., drop = TRUE)
  rnorm(nlevels(groups), sd = sd)[groups]
}
save_case <- function(name, d, signal) {
  d$rt <- round(exp(0.3 * signal + rnorm(nrow(d), sd = 0.25)), 3)
  d$correct <- rbinom(nrow(d), 1, plogis(1.2 + signal))
  write.csv(d, gzfile(file.path(arguments[1], paste0(name, ".csv.gz"))), row.names = FALSE, quote = FALSE)
}

# Three groups of 4, 6 and 8 subjects, three levels, and a quarter of the trials missing.
d <- expand.grid(subject = 1:18, face = 1:12, level = c(5, 15, 98))
d$group <- rep(c("a", "b", "c"), c(4, 6, 8))[d$subject]
d <- d[runif(nrow(d)) > 0.25, ]
save_case("unbalanced", d, with(d, 0.4 * (level == 5) + deviations(0.6, subject) +
  deviations(0.5, face) + deviations(0.3, subject, level) + deviations(0.3, face, level)))

# The faces' sex varies between items: 6 women and 10 men.
d <- expand.grid(subject = 1:14, face = 1:16, view = c("front", "half", "side"))
d$sex <- ifelse(d$face <= 6, "f", "m")
save_case("between_items", d, with(d, 0.4 * (sex == "f") + deviations(0.6, subject) +
  deviations(0.6, face) + deviations(0.3, subject, sex) + deviations(0.3, face, view)))

# Each subject sees each face once, with one of three primes.
d <- expand.grid(subject = 1:24, face = 1:24)
d$prime <- c("none", "other", "same")[(d$subject + d$face) %% 3 + 1]
save_case("counterbalanced", d, with(d, 0.5 * (prime == "same") + deviations(0.6, subject) +
  deviations(0.5, face) + deviations(0.4, face, prime)))

# Only the subjects vary.
d <- expand.grid(subject = 1:12, face = 1:10, view = c("front", "side"), showing = 1:2)
save_case("singular", d, with(d, 0.3 * (view == "side") + deviations(0.7, subject)))

# No factor: the intercept is the preference.
d <- expand.grid(subject = 1:20, face = 1:20)
d$chose <- rbinom(nrow(d), 1, with(d, plogis(0.6 + deviations(0.8, subject) + deviations(0.7, face))))
save_case("preference", d, 0)
