"""Background work: the registry of jobs, and the ways of running them."""
