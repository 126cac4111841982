"""The experiments of two papers by Martins and others, on any data set. The entry point is `study.reproduce`.

`database` is "A database for automatic classification of forest species" (2013). `dissimilarity` is "Forest species
recognition based on dynamic classifier selection and dissimilarity feature vector representation" (2015). Each makes
one run; its `_report` module sets several runs beside the `published` figures, and `study` joins them.
"""
