"""The entry of `nightschool` and of `python -m nightschool`."""

import atexit
import gc
import sys

_TAKE_A_VALUE = ("--db", "--workspace", "-w", "--llm")
_OBJECTS_A_COLLECTION = 100_000  # With Python's default, a quarter of a short command goes on looking for garbage.


def main() -> None:
    """`hook` runs on every prompt and must never exit 2, so it starts before the rest of the command line loads."""
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)  # Spares the last collections, whose memory is about to be given back anyway.
    words = [word for before, word in zip(sys.argv, sys.argv[1:], strict=False) if before not in _TAKE_A_VALUE]
    if next((word for word in words if not word.startswith("-")), None) == "hook":
        from nightschool.integrations.claude_code import hook

        hook.main(sys.argv[1:])
    else:
        from nightschool.cli.app import app

        app(prog_name="nightschool")


if __name__ == "__main__":
    main()
