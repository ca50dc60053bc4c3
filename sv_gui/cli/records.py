"""Commands that work on a saved record."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from sv_gui import api
from sv_gui.evidence.quantities import counted
from sv_gui.evidence.standing import record_headline
from sv_gui.export.formats import PLOTS
from sv_gui.language import LANGUAGES
from sv_gui.store.journal import SUFFIX as JOURNAL_SUFFIX
from sv_gui.store.record_file import record_schema


class BadInput(click.ClickException):
    exit_code = 2


def printable(text: str) -> str:
    """Text from a record must not drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    try:
        yield
    except api.DamagedRecord as damage:
        raise click.ClickException(printable(str(damage))) from damage
    except ValueError as error:
        raise BadInput(printable(str(error))) from error


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def verify(file: Path) -> None:
    """Check that a record is whole, and that its verdicts follow from its facts."""
    with refusing_bad_input():
        record = api.load(file)
    audit = api.verify(record)
    for line in (*audit.problems, *audit.remarks):
        click.echo(printable(line))
    if not audit.ok:
        click.echo(f"The record does not verify: {counted(len(audit.problems), 'problem')}.")
        sys.exit(1)
    if file.suffix == JOURNAL_SUFFIX:
        click.echo("This is the journal of an unfinished run. It has no digest, so an edit might not show.")
    click.echo(
        f"The record is whole, and its verdicts follow from its facts: {counted(audit.results, 'result')}, "
        f"with {counted(audit.challenges, 'exact challenge')} checked again."
    )
    click.echo(f"It states: {record_headline(record).word}; the run was {record.status}.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A report (.html, .pdf, .md), a table (.csv), a plot (.png, .svg) or the record (.json).",
)
@click.option("--samples", is_flag=True, help="Give a .csv file a row for each sample, not for each result.")
@click.option(
    "--plot",
    type=click.Choice(PLOTS, case_sensitive=False),
    help="What a .png or .svg file shows. By default, the report's charts.",
)
@click.option("--result", metavar="ID", help="The result to plot, such as r3. By default, the first that was timed.")
@click.option("--language", metavar="|".join(LANGUAGES), help="Of a report or a plot. By default, the system's.")
def export(file: Path, out: Path, samples: bool, plot: str | None, result: str | None, language: str | None) -> None:
    """Verify a record, and write it as a report, a table or a plot."""
    try:
        with refusing_bad_input():
            api.export_to(file, out, samples=samples, plot=plot, result=result, language=language)
    except OSError as error:
        raise click.ClickException(f"{out} could not be written: {error.strerror}.") from error
    click.echo(f"Wrote {out}")


@click.command()
def schema() -> None:
    """Print the JSON Schema of records."""
    click.echo(json.dumps(record_schema(), indent=1))
