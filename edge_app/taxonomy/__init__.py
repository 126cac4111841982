"""Names and CITES.

`Taxonomy` holds the tables that a bank carries and says what a name stands for. `BankTaxa` sets it beside one bank's
labels, to resolve declarations and complete names.
"""

from edge_app.taxonomy.bank_taxa import BankTaxa
from edge_app.taxonomy.declared import ResolvedDeclaration
from edge_app.taxonomy.taxon import Kind, Taxon
from edge_app.taxonomy.taxonomy import Taxonomy

__all__ = ["BankTaxa", "Kind", "ResolvedDeclaration", "Taxon", "Taxonomy"]
