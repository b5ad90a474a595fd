"""Print the table of docs/speed.md: ``python -m benchmarks [eegnet loading ...]``."""

import os
import pkgutil
import platform
import sys
import tempfile

import benchmarks
from benchmarks.harness import table_rows

known = [m.name for m in pkgutil.iter_modules(benchmarks.__path__)]
known = [name for name in known if name not in ("__main__", "harness")]
if unknown := set(sys.argv[1:]) - set(known):
    raise SystemExit(f"No benchmark named {', '.join(unknown)}; there are {', '.join(known)}.")

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
print("| Work | Ours | Peer | Speed-up | Target |\n|---|---|---|---|---|")
with tempfile.TemporaryDirectory() as cache:
    os.environ["EEG_CACHE"] = cache
    for name in sys.argv[1:] or known:
        for row in table_rows(f"benchmarks.{name}"):
            print(row, flush=True)
