"""Which channels are EEG. Many formats call every channel EEG, so the name has a say."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fnmatch import fnmatchcase

from helpers.data.channels import channel_key
from helpers.report.reading import limits
from helpers.report.reading.options import ReadOptions
from helpers.report.reading.refusal import InputError


class Role(StrEnum):
    """What a channel holds. The values of those that are not decoded say why."""

    EEG = "EEG"
    PRESUMED = "presumed EEG"  # of unknown kind, in a file that has nothing better
    UNKNOWN = "of unknown kind"
    EOG = "EOG, for the eye control"
    TRIGGER = "a trigger channel"
    OTHER = "not EEG"
    BAD = "marked bad in the file"
    OTHER_RATE = "sampled at another rate than the rest"
    EXCLUDED = "excluded on request"


DECODED = (Role.EEG, Role.PRESUMED)
MIN_CHANNELS = 2


@dataclass(frozen=True)
class Channel:
    """A channel's name, its role, and the unit of its stored numbers if the file names one."""

    name: str
    role: Role = Role.UNKNOWN
    unit: str | None = None


SITE = re.compile(
    r"(FP|AF[PF]?|FF?[TC]?|F[TC]{2}|[TC]{1,2}P?|[TC]?PP?|PP?OO?|OI?|[IN]|CB|[AM])(Z|[1-9]|10)H?"
)
FILLERS = {"EEG", "RAW", "REF", "LE", "AVG", "AV", "AR", "CAR", "CH", "CHANNEL", "UV", "MV", "V"}
REFERENCES = {"A1", "A2", "M1", "M2"}
BANK = re.compile(r"([A-H])(\d{1,3})")
MARKER = r"STI|STIM|STIMULUS|STIMULATIONS?|TRIG|TRG|TRIGGERS?|STATUS|MARKERS?|MRK|EVENTS?|TTL"
ROLES_BY_NAME = [  # the first that fits
    (Role.OTHER, rf"\b({MARKER})\b.*\b(INDEX|TYPE|TIME|TIMESTAMP|DATE|DURATION|COUNT)\b"),
    (Role.TRIGGER, rf"\b({MARKER}|LABELS?|CLASS|CONDITION|CUE|ELEMENTS)\b|^MARKER"),
    (Role.EOG, r"EOG|\b(HEO|VEO|LOC|ROC|HL|HR|VA|VB|IO|SO|LO)\b"),
    (
        Role.OTHER,
        r"ECG|EKG|EMG|AUX|ACC|GYR|RESP|PHOTO|DIODE|PULSE|PLET|AUDIO|COUNTER|BATTERY|TIME|^\s*$|"
        r"\b(CHIN|EYE|GAZE|PUPIL|GSR|EDA|PPG|ERG|MISC|BIP|DC|SPO|SAO|SYNC|DIGITAL|ANALOG|OTHER|"
        r"NOT USED|INDEX|SAMPLE|PACKAGE|PACKET|TEMP|TEMPERATURE|TRIAL|EPOCH|TARGET|UNNAMED|CQ|EQ|"
        r"HSI|QUALITY|IMPEDANCE|INTERPOLATED|VALIDATION|MOT|POW|DELTA|THETA|ALPHA|BETA|GAMMA)\b",
    ),
]
ROLES_BY_TYPE = {
    **dict.fromkeys(["", "n/a", "exg", "signal", "data", "unknown"], Role.UNKNOWN),
    **dict.fromkeys(["stim", "trig", "trg", "trigger", "marker", "markers"], Role.TRIGGER),
    **dict.fromkeys(["eog", "heog", "veog"], Role.EOG),
    "eeg": Role.EEG,
}


def role_of_type(declared: str) -> Role:
    """The role for a channel type as XDF, BIDS or MNE spell it."""
    return ROLES_BY_TYPE.get(declared.strip().lower(), Role.OTHER)


def role_of_name(name: str) -> Role:
    """What a name alone says: a place on the scalp is EEG, and ``Ch5`` could be anything."""
    tokens = _tokens(name.upper())
    if tokens and all(SITE.fullmatch(token) for token in tokens):
        return Role.EEG
    parted = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", parted.upper()))
    words = re.sub(r"\b(MARKER|EVENT)(?=[A-Z]{2})", r"\1 ", words)
    called_eeg = re.match(r"EEG($|[ :_-]|\d)", name.upper())
    roles = (role for role, pattern in ROLES_BY_NAME if re.search(pattern, words))
    return next(roles, Role.EEG if called_eeg else Role.UNKNOWN)


def is_named(name: str, wanted: Sequence[str], patterns: bool = True) -> bool:
    """Whether `name` is among `wanted`, however spelt, or fits one of its `patterns`."""
    key = channel_key(name)
    return any(
        key == channel_key(one) or (patterns and fnmatchcase(name.upper(), one.upper()))
        for one in wanted
    )


@dataclass(frozen=True)
class Sorter:
    """Settles each channel's role, by the user's word, a `sidecar` file, the header and the name."""

    options: ReadOptions
    sidecar: Mapping[str, Channel]

    def __call__(self, file: str, channels: Sequence[Channel]) -> list[Channel]:
        """`channels` as the header declares them, with their final roles and distinct names."""
        advice = "Save the EEG channels alone."
        limits.check_limit(file, len(channels), "channels", limits.MAX_COLUMNS, advice)
        cap = numbered_cap([channel.name for channel in channels])
        settled: dict[str, Channel] = {}
        for position, channel in enumerate(channels, start=1):
            described = self.sidecar.get(channel_key(channel.name), channel)
            role = self._role(channel, described.role, channel.name in cap)
            name = channel.name
            if not name or channel_key(name) in settled:
                name = f"{name} (channel {position})".strip()
                if role is Role.EEG and SITE.fullmatch(channel_key(channel.name)):
                    raise InputError(f"{file} has two channels named {channel.name}. Rename one.")
            settled[channel_key(name)] = Channel(name, role, channel.unit or described.unit)
        found = list(settled.values())
        if sum(channel.role is Role.EEG for channel in found) < MIN_CHANNELS:
            found = [replace(c, role=Role.PRESUMED) if c.role is Role.UNKNOWN else c for c in found]
        n_eeg = sum(channel.role in DECODED for channel in found)
        limits.check_limit(file, n_eeg, "EEG channels", limits.MAX_CHANNELS, "Choose with --eeg.")
        return found

    def _role(self, channel: Channel, described: Role, in_cap: bool) -> Role:
        name, options = channel.name, self.options
        own = channel.role is Role.BAD or described is Role.UNKNOWN
        declared = channel.role if own else described
        by_name = Role.EEG if in_cap else role_of_name(name)
        role: Role = declared
        if declared in (Role.EEG, Role.UNKNOWN) and by_name is not Role.UNKNOWN:
            role = by_name
        elif declared is Role.OTHER and by_name in (Role.TRIGGER, Role.EOG):
            role = by_name  # a type such as MISC says less than a name such as HEOG
        could_be_eeg = role in (Role.EEG, Role.UNKNOWN)
        if is_named(name, options.exclude):
            return Role.EXCLUDED
        if options.event_column and is_named(name, [options.event_column], patterns=False):
            return Role.TRIGGER
        if is_named(name, options.eog):
            return Role.EOG
        if is_named(name, options.eeg, patterns=could_be_eeg):
            return Role.EEG
        return Role.EXCLUDED if options.eeg and could_be_eeg else role


def numbered_cap(names: Sequence[str]) -> list[str]:
    """Those of `names` that number a cap's sockets, as EGI's E1 to E128 and BioSemi's A1 to D32 do."""
    matches = [match for name in names if (match := BANK.fullmatch(channel_key(name)))]
    numbered = sum(int(match[2]) > 10 for match in matches) >= 4
    keys = {match[0] for match in matches} if numbered else set()
    return [name for name in names if channel_key(name) in keys]


def scalp_names(names: Sequence[str]) -> list[str]:
    """`names` as the controls must see them: ``RAW_AF7`` is a site, and BioSemi's socket C3 is not."""
    cap = numbered_cap(names)
    if any(SITE.fullmatch(channel_key(name)) for name in cap):
        return [f"socket {name}" if name in cap else name for name in names]
    tidied = []
    for name in names:
        site, *rest = _tokens(name) or [""]
        disguised = not SITE.fullmatch(channel_key(name)) and SITE.fullmatch(site.upper())
        tidied.append(
            site if disguised and {*map(str.upper, rest)} <= REFERENCES else name.rstrip(".")
        )
    return tidied if len(set(map(channel_key, tidied))) == len(names) else list(names)


def _tokens(name: str) -> list[str]:
    return [token for token in re.findall(r"[^\W_]+", name) if token.upper() not in FILLERS]
