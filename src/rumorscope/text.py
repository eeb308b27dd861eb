"""Text cleaning: what a writer said themselves, and the forms that the models and the indexes read."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

URL = re.compile(r"(?:https?://|pic\.twitter\.com/)[!-~]*")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?:[A-Za-z0-9_]+(?![\w-])|[\w-]{1,30}(?=[\s:：,，]|$)|[A-Za-z0-9_]+)")
_ADDRESSEES = re.compile(r"^(?:回复 ?@[^:：\s]{1,30} ?[:：]|\.?(?:@user\b:? ?)+)")
_FORWARDED = re.compile(r"//\s?@")
_QUOTED_LINE = re.compile(r"^>.*$", re.MULTILINE)
_BARE_REPOST = re.compile(r"(?:转发微博|轉發微博|repost)[。.]?", re.IGNORECASE)
_ARABIC_MARKS = re.compile("[\u064b-\u0652\u0640]")
_HASHTAG = re.compile(r"#(\w+)")
_PUNCTUATION = re.compile(r"[^\w\u0900-\u0963\u0966-\u0e7f]|_")  # \w lacks the vowel signs of Indic scripts and Thai.
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(f"(?=([{_UNSPACED}]{{2}}))|(?<![{_UNSPACED}])([{_UNSPACED}])(?![{_UNSPACED}])|([^ {_UNSPACED}]+)")
_ARABIC_ARTICLE = re.compile(r"\b(?:[وبف]?ال|لل)(?=\w{3})")
_ARABIC_LETTERS = str.maketrans("أإآٱىة٠١٢٣٤٥٦٧٨٩", "اااايه0123456789")
_ADDRESS = re.compile(
    r"(?:https?://web\.archive\.org/web/\w+/)?(?:https?://)?(?:(?:www|m|amp)\.)?"
    r"([^/?#:]*)(?::(?:80|443)\b)?([^?#]*)\??([^#]*)",
    re.IGNORECASE,
)
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|igshid|mc_cid|mc_eid|smid|ref_src)=")
_SENTENCE_MARKS = ".,;:!?)]>\"'*"


def own_words(text: str) -> str:
    """Drop what the writer only passes on: Weibo's `//@` chain and repost stub, and lines quoted with `>`."""
    own = _QUOTED_LINE.sub("", _FORWARDED.split(text, maxsplit=1)[0]).strip()
    return "" if _BARE_REPOST.fullmatch(own) else own


def for_model(text: str) -> str:
    """Give links and account names one spelling each, since neither says anything about stance."""
    text = _ARABIC_MARKS.sub("", URL.sub(" URL ", own_words(text)))
    text = " ".join(_MENTION.sub("@user", text).split())
    return _ADDRESSEES.sub("", text).strip() or text


@lru_cache(maxsize=2048)  # Three indexes read each text in turn.
def for_search(text: str) -> str:
    """Fold case, width and Arabic spelling variants, split hashtags, and keep only letters and digits."""
    text = _MENTION.sub(" ", URL.sub(" ", unicodedata.normalize("NFKC", text)))
    text = _HASHTAG.sub(lambda tag: f" {_WORD_BREAK.sub(' ', tag[1])}", text)
    text = _ARABIC_MARKS.sub("", text).translate(_ARABIC_LETTERS).casefold()
    return " ".join(_PUNCTUATION.sub(" ", text).split())


def terms(text: str) -> list[str]:
    """Words without the Arabic article, and overlapping pairs of characters in scripts that have no spaces."""
    return ["".join(groups) for groups in _TERM.findall(_ARABIC_ARTICLE.sub("", for_search(text)))]


def page_of(url: str) -> str:
    """One spelling for a page: no scheme, www, archive prefix, tracking, fragment or closing punctuation."""
    host, path, query = _ADDRESS.findall(url.rstrip(_SENTENCE_MARKS))[0]
    kept = sorted(field for field in query.replace("&amp;", "&").split("&") if field and not _TRACKING.match(field))
    return f"{host.lower()}{unquote(path).rstrip('/')}?{'&'.join(kept)}"
