"""The bank file format. `archive.open_bank` and `write_bank` turn a file into a `bank.Bank` and back.

A bank is a `manifest`, which names `parts` by their hashes. Whatever is wrong with one raises `BankError`.
"""
