"""The learners, one to a file. They only propose: the gate decides."""
