"""The banks installed at a station, and which one is in use.

`banks.bank_to_use` gives the bank to identify with. `banks.InstalledBanks` installs and rolls back: it puts a bank in
the `store`, adds the local `enrolments`, and replaces the `state` file last, so a kill or a full disk leaves the old
bank in use. `sync` fetches signed `releases` to install. `banks` must import without NumPy, python-tuf or filelock.
"""
