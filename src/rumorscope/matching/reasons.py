"""Why a post matches a claim, in a few words."""

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from rumorscope.text import terms

SHOWN_WORDS = 6


def why(pair: dict) -> str:
    in_post = set(terms(pair["text"]))
    shared = [
        term for term in dict.fromkeys(terms(pair["claim"])) if term in in_post and term not in ENGLISH_STOP_WORDS
    ]
    telling = set(sorted(shared, key=len, reverse=True)[:SHOWN_WORDS])
    reasons = [
        "links to the claim's fact-check" if pair["linked"] else None,
        "shares " + ", ".join(term for term in shared if term in telling) if shared else "shares no words",
        f"likeness of meaning {pair['meaning']:.2f}" if pair.get("meaning") is not None else None,
    ]
    return "; ".join(filter(None, reasons))
