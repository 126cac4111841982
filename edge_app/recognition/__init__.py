"""From pictures to a finding. `selftest.self_test` takes a bank and returns the `Recogniser` to judge with.

The recogniser projects a frame's features (`lda`) and scores the nearest classes (`gallery`, `scoring`, `selection`).
`calibration` turns the scores into a `posterior`, which `conclusion` and `advice` turn into a `finding`.
"""
