"""Claude Code: the hook, what answers it, and installing both."""
