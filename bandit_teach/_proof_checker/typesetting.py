"""Expressions as TeX and as text, so that readers see a line as the checker understood it."""

from collections.abc import Mapping

from .expressions import Expression
from .reading import GREEK

SIGNS = {"=": "=", "<=": r"\le", ">=": r"\ge", "<": r"\lt", ">": r"\gt"}

# How tightly each form holds together. An operand that is looser than its place gets brackets.
SUM, SIGNED, OPEN_ENDED, PRODUCT, POWER, ATOM = range(6)


def letter(name: str) -> str:
    """A symbol's usual look: eta is η, and lhat has a hat."""
    if name.endswith("hat") and name != "hat":
        return rf"\hat{{{letter(name[:-3])}}}"
    if name in GREEK or name == "l":
        return "\\" + {"eps": "varepsilon", "lam": "lambda", "l": "ell"}.get(name, name)
    return name if len(name) == 1 else r"\mathrm{" + name.replace("_", r"\_") + "}"


def tex(
    expression: Expression, looks: Mapping[str, str], indices: str, raised: bool = False
) -> str:
    """`looks` gives the TeX of each symbol, and `indices` the letters for arms and rounds."""

    def held(part: Expression, least: int = SUM) -> str:
        text, grip = write(part)
        return text if grip >= least else rf"\left({text}\right)"

    def write(part: Expression) -> tuple[str, int]:
        match part:
            case str():
                look = looks.get(part) or letter(part)
                return look, POWER if "^" in look else ATOM
            case float():
                return f"{part:.12f}".rstrip("0").rstrip("."), ATOM
            case ("+" | "-" as sign, a, b):
                return f"{held(a)} {sign} {held(b, OPEN_ENDED)}", SUM
            case ("negative", a):
                return f"-{held(a, OPEN_ENDED)}", SIGNED
            case ("*", ("negative", a), b):
                return write(("negative", ("*", a, b)))
            case ("*", a, b):
                right, grip = write(b)
                right = right if grip >= OPEN_ENDED else rf"\left({right}\right)"
                times = r" \cdot " if right[0].isdigit() or right.startswith(r"\frac") else r"\, "
                grip = OPEN_ENDED if grip == OPEN_ENDED else PRODUCT
                if write(a)[1] == SIGNED:  # -2 s x, and not (-2 s) x
                    return held(a) + times + right, SIGNED
                return held(a, PRODUCT) + times + right, grip
            case ("/", ("negative", a), b):
                return write(("negative", ("/", a, b)))
            case ("/", a, b) if raised:  # a fraction in an exponent is too small to read
                top = rf"\left({held(a)}\right)" if write(a)[1] in (SUM, OPEN_ENDED) else held(a)
                return f"{top} / {held(b, POWER)}", OPEN_ENDED
            case ("/", a, b):
                return rf"\frac{{{held(a)}}}{{{held(b)}}}", POWER
            case ("**", a, b):
                return f"{held(a, ATOM)}^{{{tex(b, looks, indices, True)}}}", POWER
            case ("exp", 1.0):
                return "e", ATOM
            case ("exp", a):
                return f"e^{{{tex(a, looks, indices, True)}}}", POWER
            case ("sqrt", a):
                return rf"\sqrt{{{held(a)}}}", POWER
            case ("abs", a):
                return rf"\left|{held(a)}\right|", ATOM
            case ("log", a):
                return rf"\ln {held(a, ATOM)}", OPEN_ENDED
            case ("P", (sign, a, b)):
                return rf"\mathbb{{P}}\left[{held(a)} {SIGNS[sign]} {held(b)}\right]", POWER
            case ("E" | "E_t" as name, a):
                look = looks.get(name, r"\mathbb{E}" + name[1:])
                return rf"{look}\left[{held(a)}\right]", POWER
            case ("earlier", a):
                return rf"\sum_{{\text{{earlier}}}} {held(a, OPEN_ENDED)}", OPEN_ENDED
            case ("min" | "max" as name, a, b):
                return rf"\{name}\left({held(a)}, {held(b)}\right)", POWER
            case (sign, a, b):
                return rf"\mathbf{{1}}\left\{{{held(a)} {SIGNS[sign]} {held(b)}\right\}}", POWER
        name, axis = part[0].split("_")
        index = dict(zip("kt", indices, strict=False))[axis]
        return rf"\{name}_{index} {held(part[1], OPEN_ENDED)}", OPEN_ENDED

    return held(expression)


def typed(expression: Expression, notation: Mapping[str, Expression], indices: str) -> str:
    """As a reader could type it, with the short names of `notation` where they fit."""
    short = {value: name for name, value in notation.items() if isinstance(value, tuple)}

    def held(part: Expression, least: int = SUM) -> str:
        text, grip = write(short.get(part, part) if isinstance(part, tuple) else part)
        return text if grip >= least else f"({text})"

    def write(part: Expression) -> tuple[str, int]:
        match part:
            case str():
                return part, ATOM
            case float():
                return f"{part:.12g}", ATOM if part >= 0 else SIGNED
            case ("negative", ("negative", a)) | ("*", 1.0, a) | ("**", 1.0 as a, _):
                return write(a)
            case ("exp", 1.0):
                return "e", ATOM
            case ("+", a, b) if held(b).startswith("-"):
                return f"{held(a)} - {held(b)[1:]}", SUM
            case ("*", a, ("/", 1.0, b)):
                return write(("/", a, b))
            case ("negative", a) | ("*", -1.0, a):
                return f"-{held(a, PRODUCT)}", SIGNED
            case ("*" | "/" as sign, a, b):
                right = held(b, PRODUCT if sign == "*" else POWER)
                text = f"{held(a, SIGNED)} {sign} {right}"
                return text, SIGNED if text.startswith("-") else PRODUCT
            case ("**", a, b):
                return f"{held(a, ATOM)}**{held(b, ATOM)}", POWER
            case (sign, a, b) if sign in ("+", "-"):
                return f"{held(a)} {sign} {held(b, SIGNED if sign == '+' else PRODUCT)}", SUM
            case (sign, a, b) if sign in SIGNS:
                return f"({held(a)} {sign} {held(b)})", ATOM
            case ("P", event):
                return f"P{held(event)}", ATOM
        name = part[0].replace("_k", f"_{indices[0]}")
        return f"{name}({', '.join(map(held, part[1:]))})", ATOM

    return held(expression)
