"""What the papers report on their 112 species. A rate is a percentage and its deviation over five runs."""

PublishedRate = tuple[float | None, float | None]
UNPUBLISHED: PublishedRate = (None, None)

# 2015, Table 2.
SINGLE: dict[str, PublishedRate] = {
    "surf": (89.14, 2.39),
    "sift": (88.47, 1.64),
    "mser_surf": (87.80, 2.17),
    "lpq": (86.74, 2.07),
    "lpq_top": (86.41, 1.36),
    "lbp_u2": (66.25, 4.67),
    "lbp_ri": (50.74, 9.54),
    "gabor": (25.67, 2.53),
    "lbp_riu2": (16.49, 17.57),
    "glcm": (4.09, 1.13),
}
# 2015, Table 3: each ensemble adds one descriptor to the one before.
ENSEMBLES: dict[str, PublishedRate] = {
    "surf": (89.14, 2.39),
    "mser_surf": (90.10, 1.65),
    "sift": (90.51, 2.38),
    "lpq": (90.57, 2.26),
    "lpq_top": (90.71, 2.45),
    "gabor": (90.66, 2.44),
    "lbp_u2": (90.61, 2.33),
    "lbp_ri": (90.48, 2.34),
}
# 2015, Table 4 and section 7.3.
SELECTION: dict[str, PublishedRate] = {
    "ola": (86.91, 1.76),
    "lca": (82.96, 3.51),
    "a-priori": (90.28, 1.19),
    "a-posteriori": (92.86, 2.29),
    "mcb-ola": (84.36, 2.52),
    "mcb-lca": (88.40, 2.49),
    "mcb-a-priori": (87.20, 2.11),
    "mcb-a-posteriori": (93.03, 1.36),
}
ORACLE: PublishedRate = (99.54, None)
# 2015, Table 5: how often each of these methods chose each descriptor.
CHOOSERS = ("lca", "a-posteriori", "mcb-lca", "mcb-a-posteriori")
CHOSEN = {
    "lpq": (84.12, 53.95, 78.44, 83.37),
    "sift": (12.65, 25.79, 12.55, 12.33),
    "surf": (2.27, 14.56, 3.74, 2.10),
    "mser_surf": (0.67, 2.93, 1.11, 1.07),
    "lpq_top": (0.18, 1.66, 0.82, 0.63),
    "lbp_u2": (0.07, 0.24, 0.16, 0.11),
    "lbp_ri": (0.02, 0.18, 0.39, 0.09),
    "lbp_riu2": (0.00, 0.19, 1.92, 0.07),
    "glcm": (0.00, 0.48, 0.76, 0.23),
    "gabor": (0.00, 0.02, 0.11, 0.00),
}

# 2013, Table 6: hardwood against softwood.
GROUPS: dict[tuple[str, str], PublishedRate] = {
    ("structural", "k-NN"): (92.6, 0.8),
    ("structural", "LDA"): (88.9, 0.5),
    ("structural", "SVM"): (93.1, 0.8),
    ("glcm", "k-NN"): (89.0, 1.2),
    ("glcm", "LDA"): (95.0, 0.1),
    ("glcm", "SVM"): (97.4, 0.6),
    ("lbp_u2", "k-NN"): (92.3, 0.5),
    ("lbp_u2", "LDA"): (95.8, 1.1),
    ("lbp_u2", "SVM"): (98.6, 0.5),
}
# 2013, Tables 3 to 5: the diagonals, softwood first.
RECALLS = {
    ("structural", "k-NN"): (89.7, 94.1),
    ("structural", "LDA"): (85.3, 90.7),
    ("structural", "SVM"): (88.1, 95.5),
    ("glcm", "k-NN"): (67.8, 99.5),
    ("glcm", "LDA"): (89.7, 97.7),
    ("glcm", "SVM"): (97.6, 97.2),
    ("lbp_u2", "k-NN"): (79.2, 98.8),
    ("lbp_u2", "LDA"): (93.0, 97.1),
    ("lbp_u2", "SVM"): (97.2, 99.3),
}
AUC = {("glcm", "SVM"): 0.98, ("lbp_u2", "SVM"): 0.999}  # the others appear only inside figures
# 2013, Table 7: all species.
SPECIES: dict[tuple[str, str], PublishedRate] = {
    ("glcm", "k-NN"): (46.6, 0.6),
    ("glcm", "LDA"): (60.6, 1.4),
    ("glcm", "SVM"): (55.3, 1.2),
    ("lbp_u2", "k-NN"): (70.1, 0.5),
    ("lbp_u2", "LDA"): (80.7, 0.2),
    ("lbp_u2", "SVM"): (79.3, 1.4),
}
