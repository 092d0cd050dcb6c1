"""The fold of events into matches and a model, with corrections, transactions and checkpoints."""
