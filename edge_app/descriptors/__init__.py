"""Texture descriptors, one file an extractor. `extractor.FeatureExtractor` runs those that a bank names."""
