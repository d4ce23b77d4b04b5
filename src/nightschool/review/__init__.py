"""The gate, which is the one writer of learned state, and the inbox in front of it."""
