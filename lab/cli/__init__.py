"""The `lab` command. Only the module of the command that was typed is imported, so `lab --help` is quick."""

import sys
import traceback
from importlib import import_module

import typer

from lab.errors import LabError

ERROR = 2  # Never 1, which says "regression".

# Each is a function or a Typer application.
_COMMANDS = {
    "serve": ("lab.cli.serve:serve", "Run the dashboard, workers and beat on this machine."),
    "login-link": ("lab.cli.serve:login_link", "Print a one-time link that sets the admin's password."),
    "compare": ("lab.cli.compare:compare", "Measure a patch against its baseline."),
    "bisect": ("lab.cli.bisect:bisect", "Find the commit behind a regression."),
    "reproduce": ("lab.cli.reproduce:reproduce", "Compile one case here, just as a run did."),
    "shrink": ("lab.cli.shrink:shrink", "Cut a job's failure or regression down to a small test."),
    "repeat": ("lab.cli.shrink:repeat", "Run such a test here."),
    "corpus": ("lab.cli.corpus:app", "Store what patches are measured on."),
    "subject": ("lab.cli.subject:app", "Register compilers: git repositories, JDKs and commands."),
    "import": ("lab.cli.importing:import_results", "Store results that JMH, LNT or lit measured."),
    "detect": ("lab.cli.detect:detect", "Find the steps and drift in series of measurements."),
    "migrate": ("lab.cli.serve:migrate", "Create or upgrade the lab's database."),
    "jit": ("lab.cli.jit:app", "Use the built-in JIT by itself, with no database."),
}


def application(typed: str | None) -> typer.Typer:
    app = typer.Typer(
        help="A regression and performance lab for compiler engineers.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name, (target, summary) in _COMMANDS.items():
        if name != typed:
            app.command(name, help=summary)(lambda: None)
            continue
        module, _, attribute = target.partition(":")
        command = getattr(import_module(module), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    try:
        application(next((word for word in sys.argv[1:] if not word.startswith("-")), None))(prog_name="lab")
    except LabError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(ERROR)
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR)
