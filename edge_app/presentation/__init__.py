"""What people read: `wording` for findings in any language, and the `summary`, `report` and exports built on it."""
