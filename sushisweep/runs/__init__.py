"""A result folder of any kind: its manifest, its ledger, whose files are whose, older formats."""
