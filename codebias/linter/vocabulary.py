"""Which names stand for a protected attribute. Whole words count, so `wage` and `page` are not `age`."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from codebias_metrics.extractors.names import normalise

SPELLINGS = {
    "race": """race racial ethnic ethnicity ethnic_group race_eth race_ethnicity rac1p prdtrace racepctblack
        racepctwhite racepctasian racepcthisp hispanic hispan latino caucasian african_american is_black
        is_white is_asian non_white pct_black pct_white skin_color skin_colour caste indigenous""",
    "sex": "sex sexe sexo gender gndr geschlecht male female is_male is_female transgender",
    "age": """age age_group age_band age_cat age_range agep driv_age edad idade dob yob birthday date_of_birth
        year_of_birth birth_date birth_year year_birth date_birth birth_dt days_birth years_old senior_citizen
        is_senior is_elderly""",
    "religion": "religion religious creed muslim christian jewish hindu catholic",
    "disability": "disability disabilities handicap handicapped handcap",
    "nationality": """nationality national_origin citizenship citizen prcitshp native_country country_of_birth
        birth_country country_birth country_of_origin birth_place place_of_birth foreign_worker
        foreign_born foreigner foreigners immigrant immigration""",
    "marital_status": """marital marital_status martial_status married marriage unmarried divorced widowed
        civil_status family_status personal_status""",
    "sexual_orientation": "sexual_orientation sexuality lgbt lgbtq",
    "pregnancy": "pregnancy pregnant",
    "veteran_status": "veteran veterans veteran_status military_status",
}
"""`_` joins words that must follow one another."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PEOPLE = _set("""
    applicant borrower candidate client coapplicant cust customer defendant driver emp employee holder
    householder individual inmate insured member officer owner passenger patient person policyholder
    respondent student subject suspect tenant user victim worker
""")
# These may stand beside the attribute in any name.
_NEUTRAL = _PEOPLE | _set("""
    affiliation and asian band bin binary binned black bracket bucket cat category cd co code coded current
    derived enc encoded ever f flag group grp has id identity idx in ind indicator is log m name norm
    normalised normalized num numeric of or origin other primary range raw scaled sq squared status std val
    value white year years yr yrs
""")
_NOT_NEUTRAL = {"race": _set("id idx num year status")}
# With one of these, a column is about something else.
_OTHER_THINGS = _set("""
    account bias building business cache car col cols column columns company condition credit date distance
    encoder file gap home hours house lap limit loan map mapping max min minutes ms
    offence offender offense parity position
    property result results seconds threshold time track vehicle weights
""")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LONGEST_NAME = 60
_MOST_SPACES = 4


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


class Vocabulary:
    def __init__(
        self, sensitive: Sequence[str], local_names: Mapping[str, str], further: Sequence[str] = ()
    ) -> None:
        """`sensitive` replaces the usual attributes, and `further` adds to them.

        `local_names` maps a column to its attribute.
        """
        usual = {
            _words(spelling): attribute for attribute, text in SPELLINGS.items() for spelling in text.split()
        }
        self._phrases = {} if sensitive else dict(usual)
        self._kinds: dict[str, str] = {}
        for name in sensitive:
            if (kind := usual.get(_words(name), name)) not in self._kinds.values():
                self._phrases |= {phrase: name for phrase, attribute in usual.items() if attribute == kind}
            self._kinds[name] = kind
        self._phrases |= {_words(name): name for name in sensitive}
        self._in_longer_names = {*SPELLINGS, *further}
        for name in further:
            kind = usual.get(_words(name), "")
            spellings = [phrase for phrase, attribute in usual.items() if attribute == kind]
            for phrase in spellings or [_words(name)]:
                self._phrases.setdefault(phrase, kind or name)
        self._exact = {normalise("".join(phrase)): attribute for phrase, attribute in self._phrases.items()}
        self._exact |= {normalise(name): name for name in sensitive}
        for column, attribute in local_names.items():
            if known := self._exact.get(normalise(attribute), None if sensitive else attribute):
                self._exact[normalise(column)] = self._phrases[_words(column)] = known
        self._phrases |= {
            ("".join(phrase),): attribute for phrase, attribute in self._phrases.items() if len(phrase) > 1
        }
        self._first_words = {phrase[0] for phrase in self._phrases if phrase}
        self._longest = max(map(len, self._phrases), default=0)
        self._read = lru_cache(maxsize=100_000)(self._read_name)

    def of_variable(self, name: str) -> str | None:
        return self._read(name)[0]

    def of_column(self, name: str) -> str | None:
        return next(iter(self._read(name)[1]), None)

    def all_in_column(self, name: str) -> tuple[str, ...]:
        """A column such as `race_sex` holds several attributes. The first is that of `of_column`."""
        return self._read(name)[1]

    def is_named(self, attribute: str, names: Sequence[str]) -> bool:
        """Whether a list of the user's, as in a waiver, names the attribute in any spelling."""
        return any(attribute in (name, *self.all_in_column(name)) for name in names)

    def _read_name(self, name: str) -> tuple[str | None, tuple[str, ...]]:
        """What the name stands for as a variable, and as a column."""
        if exact := self._exact.get(normalise(name)):
            return exact, (exact,)
        if len(name) > _LONGEST_NAME or name.count(" ") > _MOST_SPACES:
            return None, ()
        words = _words(name)
        if self._first_words.isdisjoint(words):
            return None, ()
        found, others = self._split(words)
        # The German credit table's `personal_status_sex` is known for the second.
        in_order = dict.fromkeys(reversed(found) if words[0] == "personal" else found)
        others = [word for word in others if not word.isdigit()]
        held = tuple(attribute for attribute in in_order if self._is_meant(attribute, words, others))
        return (held[0] if held and _NEUTRAL.issuperset(others) else None), held

    def _is_meant(self, attribute: str, words: Sequence[str], others: Sequence[str]) -> bool:
        """Whether a column holds an attribute that its name spells. `others` are its remaining words."""
        kind = self._kinds.get(attribute, attribute)
        if kind not in self._in_longer_names or not _NOT_NEUTRAL.get(kind, frozenset()).isdisjoint(others):
            return False
        if _NEUTRAL.issuperset(others):
            return True
        # Anything has an age, so it must come first, or another word must say that a person is meant.
        is_personal = kind != "age" or words[0] not in others or not _PEOPLE.isdisjoint(others)
        return is_personal and _OTHER_THINGS.isdisjoint(others)

    def _split(self, words: tuple[str, ...]) -> tuple[list[str], list[str]]:
        """The attributes that the words spell, and the words that are left."""
        found, others, start = [], [], 0
        while start < len(words):
            for length in range(min(self._longest, len(words) - start), 0, -1):
                if attribute := self._phrases.get(words[start : start + length]):
                    found.append(attribute)
                    break
            else:
                others.append(words[start])
                length = 1
            start += length
        return found, others
