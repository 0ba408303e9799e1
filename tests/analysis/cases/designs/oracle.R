# Usage: Rscript oracle.R   Simulates a table for each design below, with unequal groups and no
# sphericity, and writes afex's type III ANOVA of it. For `two_by_three`, it also writes emmeans's
# pairwise comparisons.
suppressMessages({library(afex); library(emmeans)})
options(digits = 15)
set.seed(1996)
designs <- list(
  two_by_three = list(between = c(age = 2, training = 3), within = c(view = 2, light = 3, size = 4)),
  between_only = list(between = c(age = 3, training = 2), within = c()),
  one_way = list(between = c(age = 3), within = c()),
  within_only = list(between = c(), within = c(view = 3, light = 3))
)
cells_of <- function(sizes) expand.grid(Map(function(n, k) paste0(n, seq_len(k)), names(sizes), sizes))
save <- function(table, name) write.csv(table, name, row.names = FALSE, na = "", quote = FALSE)

simulate <- function(design) {
  groups <- if (length(design$between)) cells_of(design$between) else data.frame(row.names = 1)
  sizes <- if (nrow(groups) > 1) sample(2:6, nrow(groups), replace = TRUE) else 11
  d <- groups[rep(seq_len(nrow(groups)), sizes), , drop = FALSE]
  d$subject <- sprintf("s%02d", seq_len(nrow(d)))
  if (length(design$within)) d <- merge(d, cells_of(design$within))
  place <- rowSums(data.matrix(d[names(d) != "subject"]))
  d$score <- round(rnorm(nrow(d), place^1.5 / 8, place^2 / 30) + rnorm(99)[factor(d$subject)], 2)
  d[order(d$subject), ]
}

for (name in names(designs)) {
  design <- designs[[name]]
  d <- simulate(design)
  save(d, paste0(name, ".csv"))
  fit <- suppressMessages(aov_ez("subject", "score", d, names(design$between), names(design$within)))
  plain <- anova(fit, correction = "none", es = "pes")
  r <- data.frame(measure = "score", effect = rownames(plain), df1 = plain[["num Df"]],
    df2 = plain[["den Df"]], F = plain$F, p = plain[["Pr(>F)"]], eps_gg = NA, p_gg = NA,
    partial_eta2 = plain$pes, generalized_eta2 = anova(fit, es = "ges")$ges,
    mauchly_w = NA, mauchly_p = NA)
  if (length(design$within)) {
    s <- suppressWarnings(summary(fit))
    rows <- match(rownames(s$pval.adjustments), r$effect)
    r[rows, c("eps_gg", "p_gg")] <- s$pval.adjustments[, 1:2]
    r[rows, c("mauchly_w", "mauchly_p")] <- unclass(s$sphericity.tests)
  }
  save(r, paste0(name, ".anova.csv"))
  if (name != "two_by_three") next
  pairs_of <- function(factor, by = NULL) {
    means <- suppressMessages(emmeans(fit, factor, by = by, model = "multivariate"))
    s <- as.data.frame(pairs(means, reverse = factor %in% names(design$within), adjust = "holm"))
    data.frame(factor, at = if (is.null(by)) "all" else s[[by]], pair = s$contrast,
      difference = s$estimate, se = s$SE, df = s$df, p_holm = s$p.value)
  }
  save(rbind(pairs_of("training"), pairs_of("training", "age"), pairs_of("training", "view"),
    pairs_of("light"), pairs_of("light", "age"), pairs_of("light", "view")), paste0(name, ".pairs.csv"))
}
