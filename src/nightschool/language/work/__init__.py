"""Reads what work leaves behind: errors, edited drafts, reasons for feedback and the agent's reports."""
