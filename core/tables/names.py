"""What a header's words say about its column."""

import re
import unicodedata
from enum import Enum, auto

WORD = re.compile(r"[^\W\d_]+")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Hint(Enum):
    NONE = auto()
    BOOKKEEPING = auto()  # Neither input nor label.
    LABEL = auto()
    CATEGORY = auto()  # The label, unless a column is called that outright.
    RATING = auto()  # The label, unless there is a category.
    INPUT = auto()
    ASIDE = auto()  # Text about the row, which may give its label away. The input only if nothing else is.


_WORDS = {
    Hint.LABEL: """label labelled labeled class target gold truth y expected klasse etiqueta etiquette etichetta etiket
        etykieta rotulo clase classe sinif kelas метка класс 标签 標籤 ラベル 라벨 레이블""",
    Hint.CATEGORY: """category categories classification sentiment emotion intent topic tag polarity stance annotation
        choice accept answer verdict decision outcome priority severity urgency department team queue genre spam toxic
        relation judgement judgment kategorie kategori kategoria categoria categorie sentimen sentimiento sentimento
        stimmung категория тональность 类别 分类 情感 カテゴリ 分類 분류 التصنيف""",
    Hint.RATING: "rating star score grade type kind result",
    Hint.INPUT: """text input content body title subject message sentence question query prompt premise hypothesis
        review tweet post utterance description headline article abstract passage context claim document ticket
        complaint sms word phrase texto texte testo tekst teks metin nachricht betreff titel titre titulo mensaje
        текст отзыв 文本 内容 评论 标题 本文 テキスト 텍스트 النص""",
    Hint.ASIDE: """note comment remark reason reasoning rationale explanation justification resolution reply clean
        cleaned processed preprocessed token tokenized stemmed translated translation selected parse""",
    Hint.BOOKKEEPING: """id idx index uid uuid guid key no nr num number unnamed annotator rater reviewer labeler
        labeller worker coder author user username by agent assignee date time timestamp at created updated year month
        day hour file filename split fold batch version source count length len confidence agreement pred
        predicted prediction""",
}
HINTS = {word: hint for hint, words in _WORDS.items() for word in words.split()}
LABEL_NAMES = frozenset(word for word, hint in HINTS.items() if hint in (Hint.LABEL, Hint.CATEGORY))
_OVERRULING = {"pred", "predicted", "prediction", "confidence", "annotator", "rater"}


def name_key(name: str) -> str:
    """Names that differ only in case, accents, spaces, `_` and `-` are one name."""
    plain = unicodedata.normalize("NFKD", name[:200]).casefold().replace("ı", "i")
    return unicodedata.normalize("NFC", re.sub(r"[\s_\-\u0300-\u036f]", "", plain))


def hint_of(header: str) -> Hint:
    words = [name_key(word) for word in WORD.findall(CAMEL_HUMP.sub(" ", header[:200]))]
    hints = [hint for word in words if (hint := HINTS.get(word) or HINTS.get(word.removesuffix("s")))]
    if not hints or len(words) > 4:
        return Hint.NONE
    if _OVERRULING.intersection(words):
        return Hint.BOOKKEEPING
    if hints[-1] is Hint.INPUT and Hint.ASIDE in hints and "comment" not in words:
        return Hint.ASIDE  # As in `clean_text`.
    if hints == [Hint.LABEL, Hint.INPUT]:
        return Hint.CATEGORY  # As in `label_text`.
    return hints[-1]  # The last word names the thing: `review_id` is an id, and `user_review` a review.


def is_stock_name(cell: str) -> bool:
    """Whether a cell is made only of words that headers use."""
    words = WORD.findall(CAMEL_HUMP.sub(" ", cell[:200]))
    return 0 < len(words) <= 3 and all({key := name_key(word), key.removesuffix("s")} & HINTS.keys() for word in words)
