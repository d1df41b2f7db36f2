import subprocess
import sys
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qingliu.processors.numbers import DIAL_PREFIXES, find_phones, read_number
from qingliu.processors.numbers.grammar import USUAL
from tests.numbers import spellings

MOBILE, OTHER, LANDLINE = "13800138000", "13912345678", "057187654321"


def numbers(cell, **options):
    return [found.number for found in find_phones(cell, **options)]


@pytest.mark.parametrize(
    "cell",
    [
        *["013800138000", "1795113800138000", "17951-13800138000", "+86 013800138000", "+86(0)13800138000"],
        *[
            "+0086 13800138000",
            "+86.13800138000",
            "(+86)-138-0013-8000",
            "+(86) 138 0013 8000",
            "+13800138000",
        ],
        *["(138)0013-8000", "138 0013 80 00", "138 001 380 00", "138\n0013\n8000", "0571-13800138000"],
        *["一三八零零一三八零零零", "幺三八 零零幺三 八零零零", "𝟏𝟑𝟖𝟎𝟎𝟏𝟑𝟖𝟎𝟎𝟎", "&#49;38&#x30;0138000"],
        *['="13800138000"', "13800138000.00", "13,800,138,000", "1.3800138000e10", "8.613800138000E+12"],
        *[
            "TEL13800138000",
            "wx13800138000",
            "V13800138000",
            "Tom13800138000",
            "微信+13800138000",
            "13800138000abc",
        ],
        *["1.13800138000", "①13800138000", "手机/QQ：13800138000", "13800138000万先生", "13800138000元女士"],
        *["13800138000 QQ:87654321", "13800138000 邮编310000", "13800138000 20240115", "13800138000 110室"],
        *[
            "13 13800138000",
            "1502 138 0013 8000",
            "502 1380 0138 000",
            "150 138 0013 8000",
            "15 138 0013 8000",
            "13800138000 2023-2024",
            "13800138000(9:00-17:30)",
        ],
        *["13800138000 a87654321@example.com", "110105199003071239 13800138000", "文三路120号 13800138000"],
        *["86+13800138000", "CN+8613800138000", "HR13800138000", "会员编号13800138000", "13800138000 元芳"],
        *["138一0013一8000", "138・0013・8000", "138|0013|8000", "1380.0138.000", "①③⑧⓪⓪①③⑧⓪⓪⓪"],
        *[
            "138&lt;b&gt;0013&lt;/b&gt;8000",
            "京A12345 13800138000",
            "0830,138 0013 8000",
            "138001380002024年",
        ],
        *['<a href="tel:13912345678">13800138000</a>', "13800138000<script>a=13912345678</script>"],
    ],
)
def test_one_mobile(cell):
    assert numbers(cell) == [MOBILE]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("+86 (0571) 8765 4321", [LANDLINE]),
        ("+86 (0) 571 87654321", [LANDLINE]),
        ("0571.8765.4321", [LANDLINE]),
        ("0571/87654321", [LANDLINE]),
        ("0571一87654321", [LANDLINE]),
        ("0571，87654321", [LANDLINE]),
        ("〔0571〕87654321", [LANDLINE]),
        ("13800138000+15827364091", [MOBILE, "15827364091"]),
        ("+158 2736 4091", ["15827364091"]),
        ("1.391234567E10", ["13912345670"]),
        ("(400)810-1234", ["4008101234"]),
        ("【0571】87654321", [LANDLINE]),
        ("0571 87 65 43 21", [LANDLINE]),
        ("0571-8765432187654322", [LANDLINE, "057187654322"]),
        ("0571-876543210571-87654322", [LANDLINE, "057187654322"]),
        ("0571-8765432113800138000", [LANDLINE, MOBILE]),
        ("0571-87654321-87654322", [LANDLINE, "057187654322"]),
        ("0571 8765 4321 8765 4322", [LANDLINE, "057187654322"]),
        ("0571-87654321 13800138000 87654322", [LANDLINE, MOBILE, "057187654322"]),
        ("0571-87654321-0571-87654322", [LANDLINE, "057187654322"]),
        ("13800138000010-62345678", [MOBILE, "01062345678"]),
        ("1380013800013912345678", [MOBILE, OTHER]),
        ("138 0013 8000 139 1234 5678", [MOBILE, OTHER]),
        ("138-0013-8000-139-1234-5678", [MOBILE, OTHER]),
        ("13800138000+13912345678", [MOBILE, OTHER]),
        ("13800138000.13912345678", [MOBILE, OTHER]),
        ("13800138000or13912345678", [MOBILE, OTHER]),
        ("13800138000<br/>13912345678", [MOBILE, OTHER]),
        ("<span>13800138000</span><span>0571-87654321</span>", [MOBILE, LANDLINE]),
        ("502 0312 7949 4501", ["031279494501"]),
        ("87654321户籍科", ["87654321"]),
        ("8765 4321 13800138000", ["87654321", MOBILE]),
        ("8765 4321（急诊科）", ["87654321"]),
        ("4008 101 234", ["4008101234"]),
        ("400 8101 234", ["4008101234"]),
        ("+86 400.810.1234", ["4008101234"]),
        ("110", ["110"]),
        ("急救120、119", ["120", "119"]),
        ("10086/10010", ["10086", "10010"]),
        ("0571-12345", ["057112345"]),
        ("95105105", ["95105105"]),
        ("+1 (650) 253-0000", ["+16502530000"]),
        ("0044 20 7946 0958", ["+442079460958"]),
        ("+44 (0)20 7946 0958", ["+442079460958"]),
        ("(852) 2123 4567", ["+85221234567"]),
        ("+852 2123 4567 13800138000", ["+85221234567", MOBILE]),
        ("+81-3-1234-5678/+886 2 2345 6789", ["+81312345678", "+886223456789"]),
    ],
)
def test_other_numbers(cell, expected):
    assert numbers(cell) == expected


@pytest.mark.parametrize(
    "cell",
    [
        *["020-382332826", "010-6234567", "0571-646236", "12345678901", "11111111111", "+999 1234 5678"],
        *["1.3800138E10", "1.39123E+10", "1E+999", "0.13800138000", "116.3974280", "192.168.100.12"],
        *["20240115", "2024-01-15 10:30:00", "20240115103000", "1705312345", "2023-2024", "2019.01-2023.12"],
        *[
            "订单号13800138000",
            "SF13800138000",
            "13800138000元",
            "￥2000000",
            "2000000.50",
            "13800138000@example.com",
        ],
        *["6222020233112233", "6222 0571 8765 4321", "6217 0013 9123 4567 804", "110105 1990 0307 123X"],
        *[
            "110105 20010307 1239",
            "3f2a13800138000b77",
            "QQ 87654321",
            "3号楼110",
            "120-3",
            "10086号",
            "0571-8765****",
        ],
        *["138 **** 8000", "1380013****", "****87654321", "NULL", "\\N", "-", "0"],
        *["0171-6212956", "(0171)6212956", "1.39123456E10", "1.391234567E+10", "example.com/news/87654321"],
    ],
)
def test_no_number(cell):
    assert numbers(cell) == []


@pytest.mark.parametrize(
    "suffix",
    [
        "转801",
        " 转 801",
        "-801",
        "－８０１",
        "分机801",
        "（分机：801）",
        " ext. 801",
        " EXT801",
        "x801",
        "#801",
        "*801",
        "转(801)",
        "（总机）转801",
        "分机号码：801",
        ",801分机",
    ],
)
def test_extension(suffix):
    (found,) = find_phones(f"0571-87654321{suffix}")
    assert (found.number, found.extension, found.offset) == (LANDLINE, "801", (0, 13))


def test_local_numbers_take_the_nearest_area_code_that_fits():
    assert numbers("87654321，010-62345678/62345679", default_area_code="0571") == [
        LANDLINE,
        "01062345678",
        "01062345679",
    ]
    assert numbers("010-62345678/3456789") == ["01062345678", "3456789"]


@settings(max_examples=500)
@given(spellings.before, spellings.phones, spellings.after)
def test_a_planted_number_is_found_where_it_stands(before, phone, after):
    number, written = phone
    (found,) = find_phones(before + written + after)
    assert (found.number, found.offset) == (number, (len(before), len(before + written)))


@given(
    st.lists(spellings.phones, min_size=2, max_size=4),
    st.sampled_from(["/", "、", ", ", " ", "\n", "或", "<br>"]),
)
def test_every_number_of_a_list_is_found(phones, between):
    assert numbers(between.join(written for _, written in phones)) == [number for number, _ in phones]


@given(spellings.before, spellings.id_numbers() | spellings.cards(), spellings.after)
def test_an_id_or_card_holds_no_phone(before, identifier, after):
    assert numbers(before + identifier[1] + after) == []


@settings(max_examples=300)
@given(st.from_regex(USUAL, fullmatch=True))
def test_the_shortcut_agrees_with_the_grammar(written):
    assert find_phones(written) == find_phones(written + " ")
    assert read_number(written) == read_number(written + " ")


LISTED = st.tuples(
    st.from_regex(USUAL, fullmatch=True) | st.sampled_from(["（0571）8765432", "(010)62345678"]),
    st.sampled_from(["", "", "转801", "-8", "-123456"]),
)


@settings(max_examples=500)
@given(
    st.sampled_from(
        ["", "王芳", "王芳 ", "电话：", "订单号", "编号：", "邮编", "卡号", "张三", "转", "金额 "]
    ),
    st.lists(LISTED.map("".join), min_size=1, max_size=3),
    st.sampled_from([*"、，；,;/", ", ", "/ "]),
    st.sampled_from(["", "；", "（微信同号）", "（元）", "（总机）"]),
)
def test_the_shortcut_for_lists_agrees_with_the_grammar(name, listed, between, remark):
    cell = name + between.join(listed) + remark
    assert find_phones(cell) == find_phones(cell + "  ")


@settings(max_examples=500)
@given(
    st.from_regex(r"1[3-9]([0-9]{7,8}|[0-9]{10})", fullmatch=True)
    | st.lists(st.sampled_from([*"0129１+-.Ee(', ", "<b>", "tel:"]), max_size=6).map("".join),
    st.sampled_from([None, "010", "0571"]),
    st.sampled_from([DIAL_PREFIXES, [], ["1", "9", "13"]]),
)
def test_the_early_exits_agree_with_the_grammar(field, area_code, prefixes):
    with patch.multiple("qingliu.processors.numbers", _SHORTEST=0, _is_botched_mobile=lambda _: None):
        expected = read_number(field, area_code, prefixes)
    assert read_number(field, area_code, prefixes) == expected


@given(spellings.phones)
def test_a_field_is_read_in_any_spelling(phone):
    number, written = phone
    assert read_number(written) == (number, "landline_phone" if number[0] == "0" else "cell_phone")


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("'13800138000.0", (MOBILE, "cell_phone")),
        ("tel:+8613800138000", (MOBILE, "cell_phone")),
        ("17951 138 0013 8000", (MOBILE, "cell_phone")),
        ("0571-87654321转801", (LANDLINE, "landline_phone")),
        ("119", ("119", "service")),
        ("0085221234567", ("+85221234567", "international")),
        *[
            (field, None)
            for field in ["87654321", "张13800138000", "13800138000 1", "13800138000/13912345678", ""]
        ],
    ],
)
def test_a_field_holds_one_whole_number(field, expected):
    assert read_number(field) == expected


def test_a_field_follows_its_settings():
    assert read_number("87654321", "0571") == (LANDLINE, "landline_phone")
    assert read_number("913800138000", strip_prefixes=["9"]) == (MOBILE, "cell_phone")
    assert read_number("013800138000", strip_prefixes=["9"]) is None
    assert read_number("+86 1795113800138000", strip_prefixes=[]) is None


def test_the_library_calls_import_nothing_heavy():
    script = (
        "import sys; from qingliu.processors import find_phones, mask;"
        "assert find_phones('0571-87654321') and mask('13800138000') == '[手机号已隐藏]';"
        "print(*{'faust', 'aiokafka', 'onnxruntime', 'phonenumbers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_a_date_with_an_unknown_day_is_no_local_number():
    assert numbers("20240100") == []
