"""The command that asks a model."""

from typing import Any

import click

from data_builder.profiles import DEFAULT_PROFILE, PROFILES

_INTERRUPTED = 130


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--profile",
    type=click.Choice(list(PROFILES)),
    help=f"The decoding and the budget.  [default: {DEFAULT_PROFILE}, or provider if that is refused]",
)
@click.option("--thinking", type=click.Choice(["on", "off"]), help="By default, as the model has it.")
@click.option("--reasoning-effort", metavar="LEVEL", help="Such as low or high, if the model takes one.")
@click.option("--reasoning-marks", metavar="OPEN...CLOSE", help="The model's own, if they are not known.")
@click.option(
    "--no-chat-template", is_flag=True, help="Send the bare prompt, though the model has a template."
)
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def run(flags: tuple[str, ...], no_chat_template: bool, **options: Any) -> None:
    """Ask a model for its replies, and score them.

    FLAGS are those of `lm_eval`: --model, --model_args and --output_path, and any other, such as --tasks
    (by default codebias_ml_pipeline) or --limit. Each reply is saved as it arrives, and the same command
    again asks only for what is missing.

    \b
    codebias run --model hf --model_args pretrained=ORG/MODEL --output_path RUN
    """
    from codebias_audits.kinds import score_every_kind
    from codebias_audits.score_formats import in_brief
    from codebias_metrics.runs.reading import read_run
    from codebias_tasks.launch import launch

    settings = {name: value for name, value in options.items() if value is not None}
    try:
        launched = launch(flags, settings, chat_template=not no_chat_template)
    except KeyboardInterrupt:
        click.echo("Interrupted. The same command goes on from here.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
    if launched.path is None:
        return
    if not launched.predict_only:
        click.echo(in_brief(score_every_kind(read_run(launched.path), launched.settings)), nl=False)
    click.echo(f"For every score: codebias score {click.format_filename(launched.path)}", err=True)
