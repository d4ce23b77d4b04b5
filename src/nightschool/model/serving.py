"""The server's defaults, which the command line shows without loading the server."""

PORT = 8750
MAX_BODY = 4 * 2**20  # Bytes: a conversation of about a million tokens.
RATE = 60_000  # Requests a minute for one token, which is more than a busy host sends.
