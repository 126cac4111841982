"""`endgrain-lab evaluate`: a study's trials, read every way that a laboratory needs before it trusts a bank.

study → cases (each trial with its verdict) → one module for each topic's sections → report → page
"""
