"""From downloads, rosters and an instructor's decisions to facts in the ledger."""
