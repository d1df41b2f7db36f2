from datetime import date, datetime, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qingliu.processors.blobs import Blobs
from qingliu.processors.clock import Clock
from qingliu.processors.times import parse_date, parse_duration, parse_time

CHINA = Clock("Asia/Shanghai")


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-01 14:05:09",
        " 2024/3/1  14:5:9 ",
        "2024.03.01 14.05.09",
        "2024-03-01-14.05.09.000000",
        "2024年3月1日 14时05分09秒",
        "2024年3月1号14点5分9秒",
        "2024年3月1日 星期五 下午2:05:09",
        "2024/3/1 2:05:09 PM",
        "２０２４－０３－０１　１４：０５：０９",
        "\u200b2024-03-01\xa014:05:09",
        "20240301140509",
        "20240301140509.0",
        "'20240301140509",
        "20240301 140509",
        "20240301 14:05:09",
        "20240301T060509Z",
        "2024-03-01T14:05:09.999",
        "2024-03-01 14:05:09,123",
        "2024-03-01T06:05:09Z",
        "2024-03-01T11:35:09.5+05:30",
        "2024-02-29T22:05:09-0800",
        "2024-03-01 14:05:09+08",
        "2024-03-01 14:05:09 GMT+8",
        "1709273109",
        "1709273109.7",
        "1709273109999",
    ],
)
def test_spellings_of_one_instant(text):
    assert CHINA.read(text) == (1709273109, "2024-03-01 14:05:09")
    assert parse_date(text) == (date(2024, 2, 29) if "02-29" in text else date(2024, 3, 1))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2024/3/1 14:05", "2024-03-01 14:05:00"),
        ("2024年3月1日 下午3点", "2024-03-01 15:00:00"),
        ("2024-03-01 12:10 AM", "2024-03-01 00:10:00"),
        ("2024-03-01 12:10 pm", "2024-03-01 12:10:00"),
        ("2024-03-01 中午1:10", "2024-03-01 13:10:00"),
        ("2024-03-01 下午14:10", "2024-03-01 14:10:00"),
        ("2024-03-01 晚上12:10", "2024-03-02 00:10:00"),
    ],
)
def test_times_without_seconds_and_halves_of_the_day(text, shown):
    assert CHINA.read(text)[1] == shown


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("2023-02-29 10:00:00", "not a real time"),
        ("2024-03-01 24:00:00", "not a real time"),
        ("2024-03-01 10:00:60", "not a real time"),
        ("2024-03-01 14:00 am", "not a real time"),
        ("2024-03-01T10:00:00+99:00", "not a real time"),
        ("0000-00-00 00:00:00", "not a real time"),
        ("0001-01-01 00:00:00", "not a real time"),
        ("2024-03-01 10:30.5", "known spelling"),
        ("2024-03-01", "no time of day"),
        ("20240301", "no time of day"),
        ("01/03/2024 10:00:00", "start with the year: set time_format"),
        ("24-03-01 10:00:00", "start with the year: set time_format"),
        ("202403011000:00", "known spelling"),
        ("202403011000", "known spelling"),
        ("2.02403E+13", "known spelling"),
        pytest.param("9" * 500_000, "known spelling", id="huge"),
        ("9999-12-31T23:00:00-08:00", "outside the calendar"),
    ],
)
def test_what_is_no_time(text, why):
    with pytest.raises(ValueError, match=why):
        CHINA.read(text)


def test_dates():
    for text in (
        "2024-03-01",
        "2024/3/1",
        "2024.3.1",
        "2024年3月1日",
        "20240301",
        "20240301.0",
        "２０２４.３.１",
    ):
        assert parse_date(text) == date(2024, 3, 1), text
    for text in ("", "昨天", "2024-02-30", "2024-03", "03/01/2024", "2024-03-011", "2024-03-01 25:00"):
        assert parse_date(text) is None, text


def test_time_format_comes_first_and_other_spellings_still_work():
    clock = Clock("Asia/Shanghai", "%d/%m/%Y %H:%M:%S")
    assert clock.read("01/03/2024 14:05:09") == clock.read("1709273109") == CHINA.read("20240301140509")


def test_an_hour_that_is_skipped_or_repeated():
    clock = Clock("America/New_York")
    with pytest.raises(ValueError, match="skipped"):
        clock.read("2024-03-10 02:30:00")
    assert clock.parse("2024-11-03 01:30:00", fold=1)[0] - clock.read("2024-11-03 01:30:00")[0] == 3600


@pytest.mark.parametrize(
    ("seconds", "texts"),
    [
        (90, ["90", "0090", "90.0", "９０", "+90", "9E+1", "90s", "90 秒", "00:01:30", "1:30", "1分30秒"]),
        (3690, ["3,690", "1:01:30", "1小时1分30秒", "1h1m30s"]),
        (-5, ["-5"]),
        (None, ["", "九十", "nan", "inf", "true", "1_0", "1:75", "1:75:00", "1分-5秒", "1,5", "9" * 500_000]),
    ],
)
def test_durations(seconds, texts):
    assert [parse_duration(text) for text in texts] == [seconds] * len(texts)


def outcome(read, text):
    try:
        return read(text)
    except ValueError as error:
        return str(error)


CHANGES = [datetime(2024, 3, 10), datetime(2024, 11, 3), datetime(2024, 4, 7), datetime(1988, 4, 17)]
SPELLINGS = ["%Y-%m-%d %H:%M:%S", "%Y/%m/%d %H:%M", "%Y%m%d%H%M%S", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%S:%M"]
SPELLINGS += ["%Y-%m-%dT%H:%M:%S.25+05:30", "%Y-%m-%dT%H:%M:%S-08:00", "%Y-%m-%d %H:%M-08:00"]


@st.composite
def written_times(draw):
    day = draw(st.sampled_from(CHANGES) | st.datetimes(datetime(1000, 1, 1), datetime(9999, 12, 30)))
    text = (day + timedelta(seconds=draw(st.integers(0, 86399)))).strftime(draw(st.sampled_from(SPELLINGS)))
    at = draw(st.integers(0, 60))
    return text[:at] + draw(st.sampled_from("0369: -Z５")) + text[at + 1 :] if at < len(text) else text


@settings(max_examples=200)
@given(
    st.sampled_from(["Asia/Shanghai", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]),
    st.sampled_from([None, "%Y-%m-%d %H:%S:%M", "%Y-%d-%m %H:%M:%S"]),
    st.lists(written_times(), min_size=1, max_size=10),
)
@example("America/New_York", None, ["2024-03-10 02:30:00", "2024-03-10 12:00:00", "2024-11-03 12:00:00"])
@example("Asia/Shanghai", None, ["2024-03-01 24:00:00", "2024-02-30 10:00:00", "2024-03-01 10:00:00\0"])
def test_the_shortcuts_agree_with_the_general_rule(zone, time_format, texts):
    clock = Clock(zone, time_format)
    for text, seconds, plain in zip(texts, *clock.read_column(Blobs.of_texts(texts)), strict=True):
        general = outcome(clock.parse, text)
        assert outcome(clock.read, text) == general
        assert not plain or (seconds, text) == general
        assert isinstance(general, str) or clock.show(general[0]) == general[1]


@pytest.mark.parametrize("text", ["01-Mar-2024 14:05:00", "1 March 2024, 14:05", "Mar. 1, 2024 2:05 PM"])
def test_a_month_by_name(text):
    assert str(parse_time(text)) == "2024-03-01 14:05:00"
