"""The evidence log and what is made from it."""
