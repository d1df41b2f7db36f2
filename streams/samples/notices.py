"""Made-up procurement notices, as HTML and as plain text."""

from collections.abc import Iterator
from random import Random

import orjson

from .repeats import with_repeats

_COUNTIES = ("青石县", "白鹭市", "云溪县", "松岚区", "临枫县", "望川市")
_BUYERS = (
    "人民医院",
    "住房和城乡建设局",
    "第一中学",
    "水利局",
    "疾病预防控制中心",
    "体育运动中心",
    "职业技术学院",
)
_CITIES = ("杭州", "宁波", "济南", "成都", "武汉", "西安", "广州", "合肥")
_TRADE_NAMES = ("云杉", "青禾", "远帆", "恒岳", "启澜", "锦程", "瑞柏", "星澄")
_TRADES = ("科技", "建设", "医疗器械", "环保工程", "信息技术", "物业服务")
_PROJECTS = ("办公设备采购", "信息系统运维", "道路养护", "物业管理服务", "实验室改造", "绿化提升")
_PAGES = (
    "<h1>{title}</h1><p>一、项目编号：{number}</p><p>二、中标（成交）信息</p><table>"
    "<tr><th>序号</th><th>供应商名称</th><th>中标金额（万元）</th></tr>"
    "<tr><td>1</td><td><b>{winner}</b></td><td>{amount}</td></tr></table>"
    "<p>1.采购人信息</p><p>名&nbsp;称：<span>{buyer}</span></p>"
    "<p>2.采购代理机构信息</p><p>名 称：{agency}</p>",
    "{title}\n{agency}受{buyer}的委托，对本项目（编号：{number}）进行了竞争性磋商。\n"
    "成交供应商：{winner}\n成交金额：{amount}万元",
    "<script>track()</script><table>"
    "<tr><td>招标人</td><td>{buyer}</td><td>代理机构</td><td>{agency}</td></tr>"
    "<tr><td>中标人</td><td>{winner}</td><td>第二名</td><td>{bidder}</td></tr></table>",
)
_SCAN = '<div><img src="scan.png"></div>'


def records(rng: Random) -> Iterator[bytes]:
    return with_repeats(rng, lambda serial: _message(rng, serial))


def _message(rng: Random, serial: int) -> bytes:
    """A few are scans with no text, or cut short."""
    notice, luck = _notice(rng, f"QL-{rng.randrange(10**6):06}-{serial}"), rng.random()
    message = orjson.dumps(notice | {"html": _SCAN} if luck < 0.02 else notice)
    return message[:20] if luck > 0.99 else message


def _notice(rng: Random, number: str) -> dict[str, str]:
    def company(trade: str) -> str:
        return f"{rng.choice(_CITIES)}{rng.choice(_TRADE_NAMES)}{trade}有限公司"

    buyer = rng.choice(_COUNTIES) + rng.choice(_BUYERS)
    title = f"{buyer}{rng.choice(_PROJECTS)}项目结果公告"
    winner, bidder = map(company, rng.sample(_TRADES, 2))
    html = rng.choice(_PAGES).format(
        title=title,
        number=number,
        buyer=buyer,
        agency=company("招标代理"),
        winner=winner,
        bidder=bidder,
        amount=rng.randrange(500, 90_000) / 100,
    )
    return {"id": number, "title": title, "html": html}
