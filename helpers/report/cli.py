"""The `eeg-report` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from helpers.report.plan import EVOKED, N_PERMUTATIONS
from helpers.report.reading.options import add_arguments
from helpers.report.reading.refusal import InputError
from helpers.report.words import hertz, printable, seconds


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="eeg-report",
        description="Can the classes in your EEG be decoded, and would more labels help?",
        epilog="example: eeg-report run1.edf run2.edf run3.edf --classes T1 T2 --out report",
    )
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="one person's runs in time order, or a BIDS folder: EDF, BDF, GDF, BrainVision, "
        "EEGLAB, FIF (raw or epochs), XDF, or a table of samples",
    )
    add(
        "--out",
        type=Path,
        default=Path("eeg-report"),
        metavar="DIR",
        help="folder for report.html and results.csv (default: eeg-report)",
    )
    add(
        "--evoked",
        action="store_true",
        help="look for a response such as the P300, not for a change in the rhythms; the band "
        f"is then {hertz(EVOKED.band)} and the window {seconds(EVOKED.window)} by default",
    )
    add(
        "--permutations",
        dest="n_permutations",
        type=int,
        default=N_PERMUTATIONS,
        metavar="N",
        help="shuffles in the main test (default: %(default)s)",
    )
    add("--demo", action="store_true", help="report on a simulated person, recorded on two days")
    add_arguments(parser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Write the report and print its verdict. Returns 0, or 1 where the input is refused."""
    parser = _parser()
    options = vars(parser.parse_intermixed_args(argv))
    paths, demo = options.pop("paths"), options.pop("demo")
    if demo == bool(paths):
        parser.error("give either recordings, before --classes, or --demo")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows pipes cannot hold every name
    try:
        from helpers.report.make import OUTPUTS, demo_trials, make_report

        report = make_report(demo_trials() if demo else paths, progress=True, **options)
    except InputError as error:
        lines = f"eeg-report: {error}".split("\n")
        print(*map(printable, lines), sep="\n", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("eeg-report: interrupted.", file=sys.stderr)
        return 130
    written = " and ".join(str(options["out"] / name) for name in OUTPUTS)
    print(f"{report.verdict}\n\nWrote {printable(written)}")
    return 0
