"""Checking stations' findings against the laboratory's confirmations. The entry point is `boards.review`.

`answers` reads the confirmations, `boards` joins them to verified findings by seal, and `output` tabulates the errors.
"""
