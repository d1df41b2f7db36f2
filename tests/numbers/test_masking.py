import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qingliu.processors.markup import strip_markup
from qingliu.processors.masking import mask
from qingliu.processors.numbers import find_phones
from qingliu.processors.numbers.folding import fold
from qingliu.processors.numbers.grammar import USUAL
from qingliu.schemas.letters import PLACEHOLDERS
from tests.numbers import spellings
from tests.support import cases

MOBILE, PHONE, ID, CARD, EMAIL = PLACEHOLDERS.values()


@pytest.mark.parametrize("case", cases("masking"), ids=lambda case: case["kind"])
def test_cases(case):
    masked = mask(case["input"])
    assert [value for value in case["hidden"] if value in masked] == []
    assert [value for value in case["kept"] if value not in masked] == []


@pytest.mark.parametrize(
    ("template", "value", "placeholder"),
    [
        ("请拨{}。", "(+86) 138-0013-8000", MOBILE),
        ("我的号是{}", "一三八零零一三八零零零", MOBILE),
        ("手机{}", "138 00 138 000", MOBILE),
        ("手机{}", "138，0013，8000", MOBILE),
        ("请回{}", "(138)00138000", MOBILE),
        ("手机号{}打不通", "1380013800", MOBILE),
        ("电话{}打不通", "139123456789", MOBILE),
        ("电话{}.2.地址", "13800138000", MOBILE),
        ("加微信{}", "13800138000", MOBILE),
        ("微信ID{}", "13800138000", MOBILE),
        ("电话{}A1栋", "13800138000", MOBILE),
        ("发到{}@a.b", "13800138000", MOBILE),
        ("?to={}%2C", "13800138000", MOBILE),
        ("加vx{}", "13800138000", MOBILE),
        ("支付宝账号{}", "13800138000", MOBILE),
        ("{}元旦也可以打", "13800138000", MOBILE),
        ("{}号码已停用", "13800138000", MOBILE),
        ("订单号123，{}", "13800138000", MOBILE),
        ("https://example.com/?tel={}&a=1", "13800138000", MOBILE),
        ("12345 {}", "138 0013 8000", MOBILE),
        ("会员编号{}", "13800138000", MOBILE),
        ("黑名单号码{}", "13800138000", MOBILE),
        ("请告知单号 {}", "138 0013 8000", MOBILE),
        ("电话{}元芳", "13800138000", MOBILE),
        ("找APP{}", "13800138000", MOBILE),
        ("王某{}2024年1月5日", "13912345678", MOBILE),
        ("老王{}", "138\n0013\n8000", MOBILE),
        ("老王{}", "¹³⁸⁰⁰¹³⁸⁰⁰⁰", MOBILE),
        ("对方号码{}", "138 00 13 80 00", MOBILE),
        ("电话{}", "138。0013。8000", MOBILE),
        ("电话{}", "138（0013）8000", MOBILE),
        ("电话{}", "138OO138000", MOBILE),
        ("电话{}", "13,800,138,000", MOBILE),
        ("电话{}室", "138001380001502", MOBILE),
        ("联系电话{}", "10008013800138000", MOBILE),
        ("老王{}", "138零零一三8000", MOBILE),
        ("张三{}一直在等", "幺38零0138000", MOBILE),
        ("电话{}", "57187654321", PHONE),
        ("电话{}", "(0171)6212956", PHONE),
        ("电话{}", "62 34 56 78", PHONE),
        ("电话1：{}", "62345678", PHONE),
        ("我打了{}", "62345678", PHONE),
        ("{}一直占线", "62345678", PHONE),
        ("家里电话是{}，晚上有人", "62345678", PHONE),
        ("座机：{}", "6234-5678", PHONE),
        ("{}是我家电话", "62345678", PHONE),
        ("办公室{}转801", "（010）62345678", PHONE),
        ("办公室{}", "010-12345678", PHONE),
        ("在香港，请打{}。", "+852 2123 4567", PHONE),
        ("在美国{}", "+1 555 123 4567", PHONE),
        ("本人{}申请", "110105199003071230", ID),
        ("本人{}申请", "110105199013071239", ID),
        ("本人{}申请", "11010519900307123", ID),
        ("本人{}申请", "1101051990030712399", ID),
        ("本人{}申请", "190105199003071239", ID),
        ("本人{}申请", "11010519900307123×", ID),
        ("本人{}申请", "110105-650307-123", ID),
        ("身份证号码为{}", "123456789012345678", ID),
        ("身份证{} 2024年办的", "110 105 1990 0307 1239", ID),
        ("编号{}", "110105199003071239", ID),
        ("社保编号{}", "110105199003071230", ID),
        ("王某{}2024年退休", "11010519900307123Ⅹ", ID),
        ("王某{}2024年退休", "110105199003071239", ID),
        ("身份证{}", "110105.19900307.1239", ID),
        ("卡号{}", "6225,8812,3456,7898", CARD),
        ("VISA{}", "4111111111111111", CARD),
        ("银行卡编号{}", "6225881234567898", CARD),
        *[("发到{}谢谢", f"zhang{host}", EMAIL) for host in ["@qq", "@163,com", "艾特163.com", "@例子.中国"]],
        ("ID{}", "110105199003071239", ID),
        ("打到{}", "6222020200112233440", CARD),
        ("打到{}", "4111-1111-1111-1111", CARD),
        ("打到{}", "4111.1111.1111.1111", CARD),
        ("打到{}", "3782 822463 10005", CARD),
        ("打到{} 100元", "6225 8812 3456 7898", CARD),
        ("2024-01-15 {}", "6225 8812 3456 7898", CARD),
        ("卡号是{}", "1234 5678 9012 3456", CARD),
        ("发到<{}>", "zhang@example.com", EMAIL),
        ("发到{}。谢谢", "Zhang.San+a@EXAMPLE.CN", EMAIL),
        ("发到{}谢谢", "zhang @ example。com", EMAIL),
        ("发到{}谢谢", "zhang#example.com", EMAIL),
        *[("发到{}谢谢", f"zhang{at}example.com", EMAIL) for at in ["(at)", " at ", "_AT_", " [@] "]],
        *[("发到{}谢谢", f"zhang{host}", EMAIL) for host in ["at163.com", " at example dot com"]],
        ("My e-mail is {}", "zhang at example.com", EMAIL),
        ("邮箱：{}", "张三@example.com", EMAIL),
        ("发到{}", "110105199003071239@example.com", EMAIL),
        ("发到{}", "zhang&#64;example.com", EMAIL),
    ],
)
def test_hidden_whole(template, value, placeholder):
    assert mask(template.format(value)) == template.format(placeholder)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("010-62345678、62345679或62345670", f"{PHONE}、{PHONE}或{PHONE}"),
        ("电话62345678 62345679", f"电话{PHONE} {PHONE}"),
        ("110105199003071239 13800138000", f"{ID} {MOBILE}"),
        ("13800138000 110105 19900307 1239", f"{MOBILE} {ID}"),
        ("张三11010519900307123913800138000", f"张三{ID}{MOBILE}"),
        ("44030419880512102X13800138000", f"{ID}{MOBILE}"),
        ("卡号6225 8812 3456 7898 138 0013 8000", f"卡号{CARD} {MOBILE}"),
        ("电话62345678（白天）62345679", f"电话{PHONE}（白天）{PHONE}"),
        ("老王13800138000/1391234567", f"老王{MOBILE}/{MOBILE}"),
        ("1380 013 8000 1391 234 5678", f"{MOBILE} {MOBILE}"),
        ("1502 138 0013 8000", f"1502 {MOBILE}"),
        ("好13800138000。13912345678。", f"好{MOBILE}。{MOBILE}。"),
        ("银行卡丢了，138 0013 8000 139 1234 5678", f"银行卡丢了，{MOBILE} {MOBILE}"),
        ("110105199003071239130102198512034567", ID * 2),
        ("a@example.com13800138000", f"{EMAIL}{MOBILE}"),
        ("a@example.com,b@example.com", f"{EMAIL},{EMAIL}"),
        ("<b>13800138000</b><b>502</b>室", f"{MOBILE}\n502室"),
    ],
)
def test_neighbours(text, expected):
    assert mask(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *[
            "订单号4111111111111111",
            "快递单号：SF1391234567890",
            "工单编号 13800138000",
            "编号4111111111111111",
            "流水号为202401151391234567",
        ],
        *[
            "淘宝订单3912345678901234567",
            "单号 6222 0202 0011 2233",
            "受理号BJ-2024-13912345678",
            "JD13912345678",
        ],
        *["投资15000000000元", "总额13800138000.50元", "13,800,138,000", "电话费2000000元", "¥13800138000"],
        *[
            "时间1705312345678",
            "1705312345",
            "20240115103000",
            "20240115103000123",
            "2024-01-15 10:30:00.123",
        ],
        *[
            "2019-2023年",
            "2024.01.15-2024.02.15",
            "20240115-20240215",
            "电话于20240115停机",
            "5:30-22:30 0530-2230",
        ],
        *[
            "135 136 137 13路",
            "131-132-133-13",
            "双向行驶的56395423均为",
            "601 602 603 604 605 606",
            "00.20.40发车",
        ],
        *[
            "2021 2022 2023 2024",
            "192.168.100.12",
            "116.39742812,39.90923456",
            "0.13800138000",
            "GB/T 50378-2019",
        ],
        *[
            "12345、110、120",
            "010-12345",
            "客服95588或400-810-1234",
            "拨打95105105",
            "电话10086，人口21893095人",
        ],
        *["信用代码121000004000123456", "IMEI 356938035643809", "ISBN 978-7-111-54742-6", "9787111547426"],
        *[
            "550e8400-e29b-41d4-a716-446655440000",
            "京A12345",
            "（2023）京0105民初12345号",
            "一二三四五六七八九十",
        ],
        *[
            "身份证有效期20150101-20250101",
            "账号于20240115103000被冻结",
            "价格在15000-200000之间",
            "1980-1990 100人",
        ],
        *["鄂1385150839036082", "冀公网安备 13010402001602号", "十一5号楼1302一单元"],
        *["The form is at example.com", "请看 look at www.example.com", "format qq.com", "A<B and C>D"],
        *["已经联系，共欠费2345678", "拨款2000000用于修路", "票价150、1200、3000不等"],
        *[
            "@北京日报 #公交#",
            "3斤@5.5元",
            "a<b 且 c>d",
            "x<55，y>60",
            "A&B公司",
            "?a=1&copy=2",
            "  空白\n照旧 ",
        ],
    ],
)
def test_kept(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<P CLASS=正文>甲<BR/>乙</P>", "\n甲\n乙\n"),
        ('<a title="a>b" href=/x?a=1>甲</a><o:p></o:p>', "甲"),
        ("甲<SCRIPT>if (a<b) c('</p>')</script >乙<style>p{}</style>", "甲乙"),
        ("<!DOCTYPE html><!-- <p>注</p> -->甲<![CDATA[乙]]>", "甲乙"),
        ("&lt;b&gt;甲&lt;/b&gt;&amp;amp;&ldquo;&#20057;&nbsp", "甲&“乙\xa0"),
        ("<td nowrap><b class>甲</b><input disabled><x-y data-a>乙", "\n甲乙"),
        ("&lt;55分贝\x00\x1b\u200b", "<55分贝"),
    ],
)
def test_markup(markup, text):
    assert strip_markup(markup) == text


@settings(max_examples=500)
@given(spellings.before, spellings.identifiers, spellings.after)
def test_a_planted_identifier_is_hidden_whole(before, identifier, after):
    assert mask(before + identifier[1] + after) in [
        strip_markup(before + placeholder + after) for placeholder in PLACEHOLDERS.values()
    ]


@settings(max_examples=200)
@given(
    st.lists(spellings.identifiers, min_size=2, max_size=4), st.sampled_from(["/", "、", ", ", "或", "；"])
)
def test_every_identifier_of_a_list_is_hidden(identifiers, between):
    parts = mask(between.join(written for _, written in identifiers)).split(between)
    assert len(parts) == len(identifiers)
    assert set(parts) <= set(PLACEHOLDERS.values())


@settings(max_examples=300)
@given(
    st.sampled_from(["电话", "订单号", "身份证", "卡号", "邮编", "我的", "好。", "甲13800138000"]),
    st.from_regex(USUAL, fullmatch=True)
    | (spellings.id_numbers() | spellings.cards()).map(lambda pair: pair[0]),
)
@example("身份证", "008613000000000")
def test_the_shortcut_agrees_with_the_grammar(label, written):
    assert mask(f"{label}{written}。")[:-1] == mask(f"{label}{written}”")[:-1]


@given(st.text("0１138一三幺－-　 好Ａ，", max_size=14))
def test_the_shortcut_agrees_with_folding(text):
    assert fold(text) == fold(f"{text}。１")[:-2]


@given(st.lists(st.sampled_from(["<p>", "</p>", "<br>", "<b>", "<script>", "</script>", "甲", "&amp;", " "])))
def test_the_shortcut_agrees_with_stripping(pieces):
    shouted = [piece.upper() if piece[0] == "<" else piece for piece in pieces]
    assert strip_markup("".join(pieces)) == strip_markup("".join(shouted))


PIECES = [
    *"<>&;#@.-+ (）aX1一",
    "amp;",
    "lt;",
    "<b>",
    "b>",
    "电话",
    "单号",
    "卡号",
    "138",
    "0013",
    "62345678",
    "元",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES) | spellings.identifiers.map(lambda pair: pair[1]), max_size=12).map(
        "".join
    )
)
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "unit",
    [
        *[
            "1",
            "0",
            "１",
            "一",
            "<",
            "@",
            " ",
            "&",
            "(",
            "+",
            "-",
            "a",
            "1 ",
            "a@",
            "a.",
            "@a.",
            "<a ",
            '<a b="',
            "&amp;",
        ],
        *["<!--", "<script>", "6222 ", "13800138000", "13800138000a", "62345678、", "+1 ", "\u200b"],
        *["好13800138000。", "1391234567、", "1年", "1（白天）", "@好", "110105199003071239"],
        *["1零", "1一", "a at ", "at163.", "a dot ", "<b a", "<b a="],
    ],
)
def test_time_is_linear(unit):
    text = "电话1" + unit * (200_000 // len(unit))
    assert mask(f"a@example.com，{text}").startswith(EMAIL)
    assert find_phones(f"13800138000，{text}")[0].number == "13800138000"


def test_deep_nesting_is_not_peeled_layer_by_layer():
    masked = mask("<" * 100_000 + "b>" * 100_000 + "13800138000")
    assert masked.endswith(MOBILE)
    assert mask(masked) == masked
