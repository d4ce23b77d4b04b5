"""The agent that works while you are away: working memory, goals, the OODA cycle and reflection."""
