"""A file of labelled notices, through the notices feed."""

from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from ..processors.feeds.notices import Notices
from ..processors.organizations.scoring import Labelled, Score
from ..schemas.config import convert
from ..schemas.errors import InputError, Rejected
from ..schemas.notices import NoticeSettings
from ..schemas.settings import Settings

_BATCH = 256


def score_file(path: Path, settings: Settings, note: Callable[[str], None]) -> Score:
    notices = list(_read(path))
    if not notices:
        raise InputError(f"{path} holds no notices")
    feed = Notices(convert(settings.tables.get("notices", {}), NoticeSettings, "notices"), settings)

    def text(notice: Labelled) -> str:
        try:
            return feed.validate((notice.html, notice.title or "", None, msgspec.UNSET), 0)[1].text
        except Rejected as error:
            note(f"{notice.id} is rejected, so its names count as missed: {error.detail}")
            return ""

    score = Score()
    for first in range(0, len(notices), _BATCH):
        batch = notices[first : first + _BATCH]
        for notice, found in zip(batch, feed.finder.find(list(map(text, batch))), strict=True):
            score.add(notice, found)
    return score


def _read(path: Path) -> Iterator[Labelled]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                notice = msgspec.json.decode(line.decode("utf-8-sig"), type=Labelled)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise InputError(f"{path}, line {number}: {error}; see `qingliu score --help`") from None
            if notice.names is None and not notice.roles:
                raise InputError(f"{path}, line {number}: there are no names or roles to score against")
            notice.id = f"line {number}" if notice.id is None else notice.id
            yield notice
