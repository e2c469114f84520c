"""The ``recla`` command. Each subcommand is a module, with its slow imports inside it."""

import io
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from typing import Any

import click

from recla_core import __version__
from recla_core.text import printable

COMMANDS = (
    *("demo", "fit", "predict", "discretize", "threshold"),
    *("plugins", "new-plugin", "check", "compare"),
)
USER_ERRORS = (ValueError, TypeError, LookupError, OSError, ImportError)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{__name__}.{cmd_name.replace('-', '_')}"
        return import_module(module).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _unwinding_on_sigterm(), _whole_writes():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when, say, `head` has read enough.
        except USER_ERRORS as error:
            if ctx.params["traceback"]:
                raise
            raise click.ClickException(printable(error, keep="\n")) from error


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """End as on Ctrl-C, so that workers are stopped and half-written files removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _whole_writes() -> Iterator[None]:
    """Buffer standard output: unbuffered, a write that a full disk cuts short raises no error."""
    given = sys.stdout
    if not isinstance(getattr(given, "buffer", None), io.RawIOBase):
        yield
        return
    settings: dict[str, Any] = {"encoding": given.encoding, "errors": given.errors}
    with open(given.fileno(), "w", closefd=False, **settings) as file, redirect_stdout(file):
        yield


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="recla")
@click.option("--traceback", is_flag=True, help="Show the traceback of an error.")
def main(traceback: bool) -> None:
    """Regression through classification, with readable rules and calibrated intervals."""
