"""The values that Troje & Vetter (1996) report, to print beside a study's own."""

CITATION_1995 = (
    "Vetter, T. & Troje, N. F. (1995). Separation of texture and two-dimensional shape in images "
    "of human faces. In Mustererkennung 1995 (pp. 118-125). Springer."
)
CITATION_1996 = (
    "Troje, N. F. & Vetter, T. (1996). Representations of human faces. Technical Report 41, "
    "Max-Planck-Institut für biologische Kybernetik, Tübingen."
)

# Section 3.3
COMPONENTS_FOR_90_PERCENT = {"pixels": 47, "texture": 22, "shape": 15}
TESTING_ERROR_AT_98 = {"pixels": 0.28, "texture": 0.12, "shape": 0.06, "combined": 0.13}
COMPONENTS_TO_MATCH_PIXELS = {"texture": 5, "shape": 5, "combined": 12}

# Section 3.4. F is (df1, df2, value), uncorrected. The errors' interaction has none.
MEAN_RT_MS = {"TEX": 3488, "SHP": 3385, "BTH": 1872, "PIX": 606}
MEAN_ERROR_RATE = 0.059
F = {
    ("rt", "mode"): (3, 20, 10.9),
    ("rt", "components"): (2, 40, 21.8),
    ("rt", "mode:components"): (6, 40, 2.6),
    ("error_rate", "mode"): (3, 20, 1.49),
    ("error_rate", "components"): (2, 40, 14.05),
}

# Section 4.3
SEX_CLASSIFICATION_ERROR = {
    ("aligned", "PIX"): 0.04,
    ("aligned", "TEX"): 0.055,
    ("aligned", "SHP"): 0.03,
    ("aligned", "BTH"): 0.02,
    ("shifted", "PIX"): 0.12,
    ("rotated", "PIX"): 0.08,
}
