"""hvs study"""

import click

from hvs_cli.sweep import decay_sweep


@click.group(commands=[decay_sweep], short_help="Run a study from the objects paper.")
def study() -> None:
    """Run a study. Each writes a table and the paper's figure, and goes on after an interruption."""
