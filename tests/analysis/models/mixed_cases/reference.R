# Usage: Rscript reference.R FOLDER OUT [CASE...]. Writes R's tests of each case to OUT/CASE.mixed.csv.
suppressMessages(library(lmerTest))
options(contrasts = c("contr.sum", "contr.poly"))
arguments <- commandArgs(TRUE)

random_terms <- function(d, unit, factors) {
  varying <- Filter(function(f) nrow(unique(d[c(unit, f)])) > nlevels(d[[unit]]), factors)
  terms <- list(unit)
  for (size in seq_along(varying)) {
    terms <- c(terms, combn(varying, size, function(effect) c(unit, effect), simplify = FALSE))
  }
  repeated <- Filter(function(term) any(duplicated(d[term])), terms)
  paste0("(1|", sapply(repeated, paste, collapse = ":"), ")")
}

tests_of <- function(measure, d, factors) {
  if (measure == "rt") measure <- "log_rt"
  fixed <- if (length(factors)) paste(factors, collapse = "*") else "1"
  model <- reformulate(c(fixed, random_terms(d, "subject", factors), random_terms(d, "face", factors)), measure)
  if (!all(d[[measure]] %in% 0:1)) {
    a <- anova(do.call(lmer, list(model, d, control = lmerControl("bobyqa"))))
    return(data.frame(measure, effect = rownames(a), df1 = a$NumDF, df2 = a$DenDF, statistic = a$F, p = a$Pr))
  }
  fit <- glmer(model, d, binomial, control = glmerControl("bobyqa", optCtrl = list(maxfun = 1e5)))
  a <- car::Anova(fit, type = 3)
  effect <- sub("(Intercept)", "intercept", rownames(a), fixed = TRUE)
  tests <- data.frame(measure, effect, df1 = a$Df, df2 = NA, statistic = a$Chisq, p = a$Pr)
  if (length(factors)) tests[-1, ] else tests
}

cases <- read.csv(file.path(arguments[1], "cases.csv"), colClasses = "character", row.names = 1)
for (name in if (length(arguments) > 2) arguments[-(1:2)] else rownames(cases)) {
  d <- read.csv(file.path(arguments[1], paste0(name, ".csv.gz")))
  factors <- unlist(strsplit(c(cases[name, "between"], cases[name, "within"]), " "))
  for (column in c("subject", "face", factors)) d[[column]] <- factor(d[[column]])
  if ("rt" %in% names(d)) d$log_rt <- log(d$rt)
  tests <- do.call(rbind, lapply(strsplit(cases[name, "measures"], " ")[[1]], tests_of, d, factors))
  write.csv(tests, file.path(arguments[2], paste0(name, ".mixed.csv")), row.names = FALSE, quote = FALSE, na = "")
}
