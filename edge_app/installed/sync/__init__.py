"""Bringing signed banks from a laboratory's TUF repository to a station.

`trust.accept` stores the laboratory's root file once. `update.sync` then reads the source through `fetchers` and
installs the newest release. `causes` explains a failure, and `status.read_status` tells how the last attempt went.
"""
