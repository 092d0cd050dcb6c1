"""The tracker: live updates, transactions, checkpoints, and backfills of past matches."""
