"""Texture descriptors: one file an extractor, named in one registry."""
