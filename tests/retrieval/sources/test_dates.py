import pytest

from whyso.retrieval.sources.dates import utc


@pytest.mark.parametrize(
    "written",
    [
        "2023-10-10T16:05:00.000+0200",
        "Tue, 10 Oct 2023 16:05:00 +0200",
        "Di, 10 Okt 2023 16:05:00 +0200",
        "Di., 10 Okt. 2023 16:05:00 MESZ",
        "mar, 10 oct 2023 16:05:00 +0200",
        "mar., 10 oct. 2023 16:05:00 GMT+02:00",
        "ter, 10 out 2023 11:05:00 -0300",
        "Wt, 10 paź 2023 16:05:00 +0200",
        "Út, 10 X 2023 16:05:00 +0200",
        "Вт, 10 окт 2023 17:05:00 +0300",
        "火, 10 10 2023 23:05:00 +0900",
        "星期二, 10 十月 2023 22:05:00 +0800",
        "10/Oct/23 2:05 PM",
        "10/Oct/23 7:05 AM PDT",
        "10/ott/23 14:05",
        "10/oct./23 2:05 p.\u00a0m.",
        "10/Okt/23 2:05 nachm.",
        "10/loka/23 2:05 ip.",
        "10/Eki/23 2:05 ÖS",
        "10/10/23 2:05 午後",
        "10/10월/23 오후 2:05",
        "10/10月/23 2:05 下午",
        "10. Oktober 2023 14:05",
    ],
)
def test_one_moment_in_any_language_and_zone(written):
    assert utc(written) == "2023-10-10T14:05:00Z"


@pytest.mark.parametrize(
    "names",
    [
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "Jan Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        "jan fev mar abr mai jun jul ago set out nov dez",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "sty lut mar kwi maj cze lip sie wrz paź lis gru",
        "led úno bře dub kvě čvn čvc srp zář říj lis pro",
        "янв фев мар апр мая июн июл авг сен окт ноя дек",
    ],
)
def test_every_month_of_a_language(names):
    months = [int(utc(f"15/{name}/24 9:10 AM")[5:7]) for name in names.split()]
    assert months == list(range(1, 13))


@pytest.mark.parametrize("written", ["15/xyz/24", "15/jui/24", "2024-19-39T00:00:00Z", 17, ["a"]])
def test_what_is_not_a_date_is_named(written):
    with pytest.raises(ValueError, match="is not a date"):
        utc(written)
