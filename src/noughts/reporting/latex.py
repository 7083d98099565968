"""Text and tables for LaTeX. They compile under any engine, and need only booktabs."""

import unicodedata
from collections.abc import Iterable, Sequence

_SYMBOLS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}"},
    **{'"': r"\texttt{\char34}", "-": "-{}", "'": "'{}"},  # the braces keep ligatures from forming
    "†": r"$\dagger$",
    **{"[": "{[}", "*": "{*}"},  # which would be options of the row before
    **{"–": "--", "−": "$-$", "×": r"$\times$", "∞": r"$\infty$", "½": "1/2", "λ": r"$\lambda$"},
    **{"α": r"$\alpha$", "β": r"$\beta$", "\N{GREEK SMALL LETTER GAMMA}": r"$\gamma$"},
    **{"ε": r"$\varepsilon$", "ß": r"\ss{}", "ø": r"\o{}", "æ": r"\ae{}", "ł": r"\l{}"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_LONGEST_UNBROKEN = 20  # characters of a name


def as_text(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    """One that pdfLaTeX has no glyph for is spelt as its code point."""
    if character in _SYMBOLS or " " <= character <= "~":
        return _SYMBOLS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def _name(text: str) -> str:
    """A long one is wrapped, so that the table keeps to the page."""
    if _is_short(text):
        return as_text(text)
    words = unicodedata.normalize("NFC", text).split(" ")
    broken = [as_text(w) if _is_short(w) else r"\allowbreak{}".join(map(as_text, w)) for w in words]
    return rf"\parbox[t]{{10em}}{{\raggedright {' '.join(broken)}\strut}}"


def _is_short(text: str) -> bool:
    return len(text) <= _LONGEST_UNBROKEN and "(U+" not in as_text(text)


def table(label: str, caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Names come first, and figures follow. A heading has two lines, parted by a line break."""
    upper, lower = zip(*(heading.rpartition("\n")[::2] for heading in headings), strict=True)
    header = [_row(map(as_text, line)) for line in (upper, lower) if any(line)]
    body = [_row([_name(name), *map(as_text, figures)]) for name, *figures in rows]
    lines = [
        r"% Written by noughts. It needs \usepackage{booktabs}.",
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{as_text(caption)}}}",
        rf"\label{{tab:noughts-{label}}}",
        r"\smallskip",
        rf"\begin{{tabular}}{{@{{}}l{'r' * (len(headings) - 1)}@{{}}}}",
        *(r"\toprule", *header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "".join(f"{line}\n" for line in lines)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
