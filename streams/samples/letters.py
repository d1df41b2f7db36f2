"""Letters to a city government, with markup and personal details left in."""

from collections.abc import Iterator
from random import Random

from . import people
from .repeats import with_repeats

_STREETS = ["青松路", "望湖街", "迎春巷", "文昌大道", "银杏东路", "石桥北街"]
_TROUBLES = {
    "路灯长期不亮": "{street}{n}号门口的路灯已经坏了{days}天，晚上出行很不安全，老人和孩子尤其不便。",
    "夜间施工扰民": "{street}的工地每天施工到23:30，做不到噪声<55分贝，附近{n}户居民难眠。",
    "建议调整公交线路": "{n}路公交车间隔超过{days}分钟，建议在{street}增设一站，并把末班车延长到22:30。",
    "垃圾清运不及时": "{street}{n}号院的垃圾已经{days}天没有清运，气味很大，多次拨打12345仍未解决。",
    "退款迟迟未到账": "我在{street}的健身房预付了{n}0元，订单号{order}，申请退款{days}天仍无答复。",
}


def records(rng: Random) -> Iterator[bytes]:
    return with_repeats(rng, lambda _: _message(rng))


def _message(rng: Random) -> bytes:
    title, content = complaint(rng)
    content = f"<p>尊敬的领导：</p>\n<p>&nbsp;&nbsp;您好！ {content}</p><p>{_contact(rng)}</p>"
    month, day = rng.randint(1, 12), rng.randint(1, 28)
    date = rng.choice([f"2024-{month:02}-{day:02}", f"2024/{month}/{day}", f"2024年{month}月{day}日"])
    fields = [title, date, content, rng.choice(["网站", "热线", "微信"])]
    if rng.random() < 0.15:
        place, fault = rng.choice([(0, ""), (1, "2024/02/30"), (2, "<b>太吵</b>")])
        fields[place] = fault
    return "||".join(fields).encode()


def complaint(rng: Random) -> tuple[str, str]:
    """A title, and a sentence with numbers in it that are not personal."""
    title, template = rng.choice(list(_TROUBLES.items()))
    order = f"2024{people.digits(rng, 16)}"
    street, n, days = rng.choice(_STREETS), rng.randint(2, 999), rng.randint(3, 40)
    return street + title, template.format(street=street, n=n, days=days, order=order)


def _contact(rng: Random) -> str:
    return rng.choice(
        [
            "希望尽快处理，谢谢！",
            f"{people.name(rng)}，电话{people.untidy(rng, people.mobile(rng))}。",
            f"家里座机{'-'.join(people.landline(rng))}，晚上有人。",
            f"本人身份证号{people.id_number(rng)}，手机{people.mobile(rng)}。",
            f"如需退款，卡号6222{people.digits(rng, 15)}。",
            f"请回复到{people.email(rng)}，谢谢。",
        ]
    )
