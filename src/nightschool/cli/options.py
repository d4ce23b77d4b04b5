"""The options that commands share, and how a command opens the database."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.importers.projects import project_scope
from nightschool.model.errors import NightschoolError

if TYPE_CHECKING:
    from nightschool.client import Nightschool

Scope = Annotated[str | None, typer.Option("--scope", "-s", help="A scope, such as user:ana.", metavar="SCOPE")]
Scopes = Annotated[
    list[str] | None, typer.Option("--scope", "-s", help="A scope to read; repeat it for more.", metavar="SCOPE")
]
Global = Annotated[bool, typer.Option("--global", help="Ignore the project that this folder belongs to.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Id = Annotated[str, typer.Argument(help="An id, as the lists show it.")]

_OPENING = {
    "db": Annotated[
        str | None,
        typer.Option(
            "--db", help="A file or a postgresql:// URL. Default: NIGHTSCHOOL_DB, else your data folder.", metavar="DB"
        ),
    ],
    "llm": Annotated[
        str | None,
        typer.Option(
            "--llm", help="A language model, such as ollama:qwen3. Default: the llm setting.", metavar="MODEL"
        ),
    ],
    "workspace": Annotated[
        str | None,
        typer.Option("--workspace", "-w", help="The workspace.", envvar="NIGHTSCHOOL_WORKSPACE", metavar="NAME"),
    ],
}


def _with_opening_options(function: Callable[..., None], own: list[inspect.Parameter]) -> Callable[..., None]:
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [inspect.Parameter(name, keyword, default=None, annotation=type_) for name, type_ in _OPENING.items()]
    parameters = [
        inspect.Parameter("context", keyword, annotation=typer.Context),
        *(p.replace(kind=keyword) for p in own),
        *shared,
    ]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def _chosen(context: typer.Context, arguments: dict[str, Any]) -> dict[str, Any]:
    """`--db`, `--workspace` and `--llm` may stand before the command or after it."""
    context.obj = (context.obj or {}) | {name: value for name in _OPENING if (value := arguments.pop(name)) is not None}
    return dict(context.obj)


def group(help: str) -> typer.Typer:
    def note_options(context: typer.Context, **arguments: Any) -> None:
        _chosen(context, arguments)

    app = typer.Typer(help=help, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_with_opening_options(note_options, []))
    return app


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the open `Nightschool` as its first argument, and turns a user's mistake into one line."""

    @wraps(function)
    def run(context: typer.Context, **arguments: Any) -> None:
        from nightschool.client import Nightschool

        opening = _chosen(context, arguments)
        if context.invoked_subcommand:
            return
        try:
            with Nightschool(**opening) as ns:
                function(ns, **arguments)
        except NightschoolError as error:
            show.fail(str(error))

    return _with_opening_options(run, list(inspect.signature(function).parameters.values())[1:])


def current_project(ns: "Nightschool", ignore: bool) -> list[str]:
    """The scope of the project that the working folder is in, if this workspace knows it."""
    scope = project_scope(Path.cwd())
    return [scope] if not ignore and scope in ns.scopes else []
