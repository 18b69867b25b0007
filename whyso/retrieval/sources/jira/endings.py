"""How a Jira issue ended, from a status and a resolution that each site names as it likes."""

import re
import unicodedata

from whyso.records import Ending


def _names(listed: str) -> frozenset[str]:
    return frozenset(map(_plain, listed.split(",")))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


# English comes first in each list, and then the languages into which Jira is translated.
_DONE = _names(
    """fixed, done, implemented, delivered, completed, complete, resolved, shipped, released,
    deployed, merged, finished,
    erledigt, fertig, behoben, gelöst, terminé, terminée, fini, fait, corrigé, corrigée, résolu,
    résolue, hecho, listo, finalizado, finalizada, resuelto, resuelta, solucionado, solucionada,
    corregido, arreglado, concluído, concluída, itens concluídos, feito, pronto, resolvido,
    corrigido, fatto, completato, completata, risolto, risolta, gereed, klaar, opgelost, gotowe,
    zrobione, naprawione, rozwiązane, hotovo, opraveno, opravené, vyřešeno, vyriešené, klart, klar,
    åtgärdad, löst, færdig, udført, løst, ferdig, utført, valmis, korjattu, ratkaistu, kész,
    javítva, megoldva, tamam, tamamlandı, düzeltildi, çözüldü, tehtud, lokið, rezolvat, finalizat,
    готово, выполнено, исправлено, исправленный, решено, решен, виконано, виправлено,
    完了, 修正済み, 解決済み, 완료, 해결됨, 수정됨, 完成, 已完成, 已修复, 已解决, 已修復, 已解決"""
)
_REFUSED = _names(
    """won't fix, won't do, will not fix, won't implement, not a problem, not a bug,
    works as designed, works as intended, as designed, by design, declined, rejected, out of scope,
    wird nicht behoben, wird nicht erledigt, wird nicht gemacht, nicht behebbar, abgelehnt,
    ne sera pas corrigé, ne sera pas fait, refusé, rejeté, no se hará, no se corregirá,
    no se solucionará, rechazado, rechazada, não será feito, não vai ser feito, não será corrigido,
    recusado, rejeitado, non verrà risolto, non verrà fatto, rifiutato, wordt niet opgelost,
    wordt niet gedaan, afgewezen, nie do naprawy, nie zostanie zrobione, odrzucone, nebude opraveno,
    zamítnuto, avvisad, не будет исправлено, не будет выполнено, не может быть исправлено,
    отклонено, 修正しない, 対応しない, 却下, 수정하지 않음, 거부됨, 不修复, 不予修复, 不做,
    已拒绝"""
)
_DUPLICATE = _names(
    """duplicate, duplikat, doublon, duplicado, duplicada, duplicato, duplicaat, duplicita,
    dubblett, дубликат, 重複, 중복, 重复"""
)
# These too end an issue with nothing done, but do not say that the request was judged.
_DROPPED = (
    _REFUSED
    | _DUPLICATE
    | _names(
        """incomplete, cannot reproduce, can't reproduce, not reproducible, invalid,
    works for me, cancelled, canceled, abandoned, withdrawn, obsolete, out of date, later, deferred,
    auto closed, timed out, workaround, information provided,
    unvollständig, nicht reproduzierbar, incomplet, impossible à reproduire,
    incompleto, incompleta, no se puede reproducir, não é possível reproduzir,
    impossibile riprodurre, onvolledig, niet reproduceerbaar,
    nie można odtworzyć, не воспроизводится, 再現不可, 재현 불가, 无法重现"""
    )
)
_UNRESOLVED = _names(
    """unresolved, nicht erledigt, unerledigt, ungelöst, non résolu, non résolue, sin resolver,
    não resolvido, não resolvida, non risolto, irrisolto, onopgelost, niet opgelost, nierozwiązane,
    nevyřešeno, olöst, uløst, ratkaisematon, не решен, не решено, нет решения, 未解決, 未解决,
    미해결, 해결되지 않음"""
)
_CLOSED = _DONE | _names(
    """closed, geschlossen, fermé, fermée, cerrado, cerrada, fechado, fechada, chiuso, chiusa,
    gesloten, zamknięte, uzavřeno, stängd, lukket, suljettu, закрыт, закрыто, закрыта, クローズ,
    닫힘, 종료, 已关闭, 已關閉"""
)
_BUGS = _names(
    """bug, defect, fehler, bogue, error, erro, błąd, chyba, bugg, ошибка, баг, バグ, 버그, 缺陷,
    故障"""
)
# The ids that Jira gives its own Fixed and Done, which stay when the names are translated.
_DONE_IDS = ("1", "10000")
_UNRESOLVED_ID = "-1"


def is_resolved(resolution: str, id: str) -> bool:
    return bool(resolution) and id != _UNRESOLVED_ID and _plain(resolution) not in _UNRESOLVED


def ending_of_resolution(resolution: str, id: str) -> Ending:
    """A resolution that is not known says only that the issue is closed."""
    if _plain(resolution) in _DROPPED:
        return "dropped"
    return "done" if _plain(resolution) in _DONE or id in _DONE_IDS else "closed"


def is_refusal(resolution: str) -> bool:
    return _plain(resolution) in _REFUSED


def is_duplicate(resolution: str) -> bool:
    return _plain(resolution) in _DUPLICATE


def ending_of_status(status: str, category: str) -> Ending:
    """Jira puts every status in one of three categories, and the last is "done"."""
    return "closed" if {_plain(status), _plain(category)} & _CLOSED else "open"


def is_bug(issue_type: str) -> bool:
    return _plain(issue_type) in _BUGS
