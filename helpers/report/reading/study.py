"""`Study`: the people in a user's files (a shell over the earlier reader, for the moment)."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace
import os
import numpy as np
from helpers.data.trials import Trials
from helpers.report.reading.files import find_files
from helpers.report.reading.notes import Kind, Note
from helpers.report.reading.people import people_in_files, people_in_trials


@dataclass
class Study:
    classes: list
    subjects: list
    inputs: list
    found: object
    options: object
    notes: list = field(default_factory=list)

    def people(self):
        for subject, p in self.found:
            meta = p.trials.metadata.assign(tail=True)
            p.trials = replace(p.trials, metadata=meta, band=self.options.band)
            p.wide = replace(p.wide, metadata=meta, X=np.nan_to_num(p.wide.X))
            p.subject, p.eog = subject, None
            p.notes = [
                Note(Kind.LOST_TRIALS if " trial" in n else Kind.DROPPED_CHANNELS, n)
                for n in p.notes
            ]
            yield p


def open_study(data, options):
    classes = options.classes or (data.classes if isinstance(data, Trials) else ())
    s = SimpleNamespace(**{**vars(options), "classes": list(classes)})
    if isinstance(data, Trials):
        return Study(list(classes), data.subjects, [], people_in_trials(data, s), options)
    s.window = options.span
    paths = [Path(p) for p in ([data] if isinstance(data, str | os.PathLike) else data)]
    files = find_files(paths, options.events, s)
    files = [f for f in files if not (f.bids_path and str(f.bids_path.run) in options.exclude_runs)]
    return Study(
        list(classes),
        list({f.subject: 0 for f in files}),
        paths,
        people_in_files(files, s),
        options,
    )
