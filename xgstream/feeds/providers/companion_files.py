"""Files that go with a match's events, and which match each belongs to, where only its name can tell."""

import re
from collections.abc import Mapping
from pathlib import Path

from xgstream.errors import InputError
from xgstream.feeds.documents import Document


def with_events(documents: list[Document], roles: tuple[str, ...], otherwise: str) -> list[Document]:
    """Return the documents of these roles, which hold events. The others are of no use alone."""
    found = [document for document in documents if document.role in roles]
    if not found and not documents[0].in_folder:
        raise InputError(f"{documents[0].name}: is {otherwise}, without events; add the events files")
    return found


def numbers_in(document: Document) -> list[str]:
    """Return the numbers in the last parts of a path or URL, last first: one may be the match's id."""
    return re.findall(r"\d+", "/".join(Path(document.name).parts[-2:]))[::-1]


def partner(document: Document, candidates: Mapping[str, Document]) -> str | None:
    """Return the candidate's id that is in the name, or else that of the one with the same stem."""
    for number in numbers_in(document):
        if number in candidates:
            return number
    alike = [id for id, candidate in candidates.items() if _family(candidate) == _family(document)]
    if len(alike) == 1:
        return alike[0]
    names_another = re.search(r"\d{5}", document.stem)
    return next(iter(candidates)) if len(candidates) == 1 and not names_another else None


def _family(document: Document) -> str:
    return re.sub(r"events?|incidents|shot_?map|shots|match|info|\.gz|[\W_]", "", document.name.lower())
