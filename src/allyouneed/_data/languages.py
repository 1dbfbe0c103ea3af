"""Languages are compared as languages: en-US, eng and English are one."""

import contextlib
import functools
import re

NAMES = """
af afrikaans|ar arabic العربية|bg bulgarian|bn bengali|ca catalan|cs czech
čeština|cy welsh|da danish dansk|de german deutsch allemand alemán tedesco
немецкий जर्मन|el greek|en english englisch anglais inglés inglese английский
अंग्रेज़ी 英语 英文 英語|eo esperanto|es spanish español spanisch espagnol|et
estonian|eu basque|fa persian farsi|fi finnish suomi|fr french français
französisch francés|ga irish|he hebrew|hi hindi हिंदी हिन्दी|hr croatian|hu
hungarian magyar|id indonesian|is icelandic|it italian italiano italienisch|ja
japanese 日本語|ko korean 한국어|la latin|lt lithuanian|lv latvian|ms malay|ne
nepali|nl dutch nederlands|no norwegian norsk|pl polish polski|pt portuguese
português|ro romanian|ru russian русский|sk slovak|sl slovenian|sr serbian|sv
swedish svenska|sw swahili|ta tamil|te telugu|th thai|tr turkish türkçe|uk
ukrainian українська|ur urdu|vi vietnamese|yo yoruba|zh chinese 中文|zu zulu
"""
CODES = {n: x.split()[0] for x in NAMES.split("|") for n in x.split()}


@functools.lru_cache(maxsize=1024)
def language_of(name: str | None) -> str | None:
    """de for deu, DE, de-DE or German. None for a group, such as mul."""
    word = re.split("[-_]", (name or "").casefold())[0]
    if word in CODES or not re.fullmatch("[a-z]{2,3}", word):
        return CODES.get(word)
    import langcodes

    with contextlib.suppress(ValueError):
        code = langcodes.standardize_tag(word, macro=True).partition("-")[0]
        code = {"nb": "no", "fil": "tl"}.get(code, code)
        return (
            code if len(code) == 2 and langcodes.tag_is_valid(code) else None
        )
    return None
