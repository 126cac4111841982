"""Each feature timed through each interface, beside its peer in the same run: `python -m benchmarks --help`."""
