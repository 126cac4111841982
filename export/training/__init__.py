"""Training a species bank. The entry points are `study.Study`, and then `build.build_bank`.

A study extracts the images' features (`pools`, `collection`), fits an LDA projection in each of the `folds`, trains an
`svm` on genuine and impostor `pairs`, scores the held-out images (`trials`) and fits thresholds to them (`calibrate`).
"""
