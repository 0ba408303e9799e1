# Prints the reference values of test_ratings.py, and writes bayes_factors.csv.
suppressMessages({library(psych); library(BayesFactor)})
d <- read.csv("mixed_cases/ratings.csv.gz")
means <- tapply(d$rating, d[c("face", "subject")], mean)
print(ICC(means, lmer = FALSE)$results[c("type", "ICC", "lower bound", "upper bound")], digits = 7)
print(alpha(means)$total$raw_alpha, digits = 7)

# Past t = 15, BayesFactor only approximates.
cases <- merge(data.frame(t = c(0, 0.5, 2, -3.5, 6, 14)),
               data.frame(n = c(2, 6, 24, 3000, 3, 12, 400), n_other = c(0, 0, 0, 0, 3, 20, 500)))
cases$log_bf <- mapply(function(t, n, other) ttest.tstat(t, n, other)$bf, cases$t, cases$n, cases$n_other)
write.csv(cases, "bayes_factors.csv", row.names = FALSE, quote = FALSE)
