# Usage: Rscript follow_up.R   Writes follow_up/*.csv: afex's, emmeans's and base R's results for the
# simulated trials in b_unbalanced.csv.gz, and afex's for a small design with five levels.
# Last run with R 4.5.3, afex 1.5.1 and emmeans 2.0.4.
suppressMessages({library(afex); library(emmeans)})
dir.create("follow_up", showWarnings = FALSE)
save <- function(rows, name) write.csv(do.call(rbind, rows), sprintf("follow_up/%s.csv", name), row.names = FALSE)
d <- read.csv("b_unbalanced.csv.gz", colClasses = c(subject = "character"))
d$mode <- factor(d$mode, c("TEX", "SHP", "BTH", "PIX"))
d$components <- factor(sprintf("REC%02d", d$components))
cells <- function(x, f = mean) aggregate(rt ~ subject + mode + components, x, f)
mixed <- function(x) suppressMessages(aov_ez("subject", "rt", x, between = "mode", within = "components"))
tests <- function(fit) with(anova(fit, es = "pes"), data.frame(df1 = `num Df`, df2 = `den Df`, F, p = `Pr(>F)`))
x <- cells(d)

pairs_of <- function(factor, by = NULL) {
  means <- suppressMessages(emmeans(mixed(x), factor, by = by, model = "multivariate"))
  p <- pairs(means, reverse = factor == "components")
  s <- as.data.frame(summary(p, adjust = "holm")); ci <- confint(p, adjust = "none")
  data.frame(factor, at = if (is.null(by)) "all" else s[[by]], pair = s$contrast, difference = s$estimate,
    se = s$SE, df = s$df, p_holm = s$p.value, ci_low = ci$lower.CL, ci_high = ci$upper.CL)
}
save(list(pairs_of("mode"), pairs_of("mode", "components"), pairs_of("components"), pairs_of("components", "mode")), "pairwise")

simple <- function(factor, parts, ...) {
  r <- do.call(rbind, lapply(parts, function(part) tests(suppressMessages(aov_ez("subject", "rt", part, ...)))))
  data.frame(factor, at = names(parts), r, p_holm = p.adjust(r$p, "holm"))
}
save(list(simple("mode", split(x, x$components), between = "mode"),
  simple("components", split(x, x$mode), within = "components")), "simple_effects")

robust <- function(analysis, x, fit = mixed(x), paired = FALSE) {
  t <- t.test(x$rt[x$mode == "BTH" & x$components == "REC05"], x$rt[x$mode == "PIX" & x$components == "REC98"], paired = paired)
  r <- rbind(tests(fit), data.frame(df1 = NA, df2 = t$parameter, F = t$statistic, p = t$p.value))
  data.frame(analysis, effect = c("mode", "components", "mode:components", "key contrast"), value = r$F, r[-3])
}
items <- aggregate(rt ~ face + mode + components, d, mean)
save(list(robust("the paper's", x), robust("log RT", cells(transform(d, rt = log(rt)))), robust("medians", cells(d, median)),
  robust("correct trials only", cells(d[d$correct == 1, ])),
  robust("by item", items, aov_ez("face", "rt", items, within = c("mode", "components")), TRUE)), "robustness")

source("oracle.R", local = oracle <- new.env())
set.seed(1)
five <- expand.grid(components = factor(1:5), subject = factor(1:14))
five$mode <- factor(rep(c("A", "B", "C"), c(3, 4, 7))[five$subject])
five$rt <- round(rlnorm(70, as.integer(five$components) / 8, as.integer(five$components) / 10), 4)
save(list(five), "five_levels"); save(list(oracle$one(five, "rt")), "five_levels.expected")
