"""The list of commands in `facespace --help`, grouped by the job that they serve."""

from typing import Any

from typer.core import TyperGroup

JOBS = {
    "Start here": ["app", "demo"],
    "Get faces to try": ["fetch", "heads"],
    "Make stimuli from photographs": ["build", "review", "correct", "audit", "landmarks"],
    "Change and combine faces": [
        "average",
        "morph",
        "caricature",
        "transform",
        "symmetrise",
        "components",
        "random",
        "mix",
    ],
    "Set up an experiment": ["new", "configure", "simulate", "power"],
    "Run subjects": ["check", "run", "status", "withdraw"],
    "Get the results": ["analyse", "export"],
    "Study the face space, as the papers did": [
        "evaluate",
        "classify",
        "misalignment",
        "encode",
        "sheets",
        "scores",
    ],
}
MARGINS = 6  # the characters of a line that are neither a command's name nor its summary


class CommandsByJob(TyperGroup):
    """Typer's own panels would do this too, but they load rich, which slows `--help` down."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        name_width = max(len(name) for name in self.commands)
        summary_width = formatter.width - name_width - MARGINS
        for job, names in JOBS.items():
            rows = []
            for name in names:
                summary = self.commands[name].get_short_help_str(summary_width)
                rows.append((name.ljust(name_width), summary))
            with formatter.section(job):
                formatter.write_dl(rows)
