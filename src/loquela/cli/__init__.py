"""The command line: argument parsing and printing only."""

import gc
import io
import os
import sys
from importlib import import_module

import loquela
from loquela.cli import printing
from loquela.cli.app import app
from loquela.garbage import few_collections
from loquela.problems import fault

__all__ = ["app", "main"]

# Each module adds its commands, which `--help` lists in this order.
for _module in ("study", "pitch", "recognition", "prompts", "review", "statistics", "listening", "prediction"):
    import_module(f"loquela.cli.{_module}")


def main() -> None:
    """Exit with 0 when done, 1 when the job cannot be done, and 2 for a wrong call."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with few_collections():
            app(prog_name="loquela")
    except loquela.LoquelaError as error:
        print(f"Error: {printing.printable(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, loquela.UsageError) else 1)
    except Exception as error:
        if os.environ.get("LOQUELA_DEBUG"):
            raise
        sys.exit(f"Error: {printing.printable(_explained(error))}")
    finally:
        gc.freeze()  # else Python looks through every library's objects as it exits


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use --jobs 1. What was finished is kept."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'The system'}: {error.strerror}. Check the disk, its room and its permissions."
    return f"Loquela failed ({fault(error)}). Please report this; LOQUELA_DEBUG=1 shows the details."
