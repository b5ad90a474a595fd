"""Units of voltage, however a header spells them."""

import re

MICROVOLTS = {"V": 1e6, "mV": 1e3, "uV": 1.0, "nV": 1e-3}
SPELLINGS = {
    "V": "v(olts?)?",
    "mV": "m(illi)?v(olts?)?",
    "uV": "(u|\N{GREEK SMALL LETTER MU}|micro)v(olts?)?",
    "nV": "n(ano)?v(olts?)?",
}


def unit_name(text: str) -> str | None:
    """The key in `MICROVOLTS` for ``µV``, ``Microvolts`` or ``[mV]``; None for anything else."""
    word = re.sub(r"[\W_]", "", text.casefold())
    return next((unit for unit, spelt in SPELLINGS.items() if re.fullmatch(spelt, word)), None)
