"""The commands. Each imports what it needs when run, so `--help` is quick."""

from typing import Annotated

import typer

from .. import __version__
from .models import explain_command, export_command, info_command
from .scoring import evaluate_command, score_command
from .training import train_command
from .translating import translate_command

app = typer.Typer(
    help="Train and run the Transformer of 'Attention Is All You Need'.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("translate")(translate_command)
app.command("train")(train_command)
app.command("evaluate")(evaluate_command)
app.command("explain")(explain_command)
app.command("export")(export_command)
app.command("score")(score_command)
app.command("info")(info_command)


def print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"allyouneed {__version__}")
        raise typer.Exit


VERSION = typer.Option(
    "--version", callback=print_version, help="Print the version."
)


@app.callback()
def before_a_command(version: Annotated[bool, VERSION] = False) -> None:
    pass
