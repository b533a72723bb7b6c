"""From the text that a reader types to expressions. The text is parsed, and never run."""

import ast
import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from .expressions import OPPOSITE, Expression, Statement

LONGEST = 600  # characters in one expression
MOST_WORDS = 200

REDUCTIONS = ("sum", "prod", "min", "max")
FUNCTIONS = {"exp", "log", "sqrt", "abs", "E", "P", "earlier", "min", "max"}
FUNCTIONS |= {f"{reduction}_{index}" for reduction in REDUCTIONS for index in "kt"}

GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "eps": "ε", "eta": "η"}
GREEK |= {"lam": "λ", "mu": "μ", "nu": "ν", "sigma": "σ", "Delta": "Δ"}
_SPELLINGS = {letter: name for name, letter in GREEK.items()} | {
    **{"^": "**", "²": "** 2", "³": "** 3", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*"},
    **{"≤": "<=", "=<": "<=", "≥": ">=", "==": "=", "[": "(", "]": ")", "{": "(", "}": ")"},
    **{"½": "( 1 / 2 )", "¼": "( 1 / 4 )", "√": "sqrt", "ln": "log", "𝔼": "E", "ℙ": "P"},
    **{"Σ": "sum", "∑": "sum", "Π": "prod", "∏": "prod", "ℓ": "l", "ϵ": "eps", "µ": "mu"},
    **{"lambda": "lam", "epsilon": "eps", "ell": "l", "ellhat": "lhat"},
}
_WORD = re.compile(
    r"""(?:np\.|math\.)?
    (?P<word> (?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e-?[0-9]+)? | \.\.\. | \*\* | [<>=]= | =<
            | [A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]{2,})* | \S )
    (?P<hat> \u0302 )?
    (?: _(?P<index>[A-Za-z0])\b | \[[ijkt]\] | (?P<small>[ₖₜᵢⱼ]) )?""",
    re.VERBOSE,
)
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_COMPARISONS = {ast.LtE: "<=", ast.Lt: "<", ast.GtE: ">=", ast.Gt: ">"}


class Slip(ValueError):
    """Text that cannot be read. The message points at the place."""

    def __init__(self, message: str, text: str, column: int) -> None:
        marks = text[:column].count("\u0302")  # a hat takes no column of its own
        super().__init__(f"{message}\n    {text}\n    {' ' * (column - marks)}^")


class Word(NamedTuple):
    text: str
    column: int


def relations(text: str) -> list[re.Match[str]]:
    """The signs such as <= that stand outside all brackets, and so divide a chain into lines."""
    found, depth = [], 0
    for match in re.finditer(r"[<>=]=|=<|[<>=≤≥()\[\]{}]", text):
        if match[0] in "([{)]}":
            depth += 1 if match[0] in "([{" else -1
        elif depth <= 0:
            found.append(match)
    return found


def relation(sign: re.Match[str]) -> str:
    return _SPELLINGS.get(sign[0], sign[0])


def read_statement(text: str, symbols: Collection[str], indices: str = "kt") -> Statement:
    signs = relations(text)
    if len(signs) != 1:
        raise Slip(f"Write two sides with one of {', '.join(OPPOSITE)} between them.", text, 0)
    sides = text[: signs[0].start()], text[signs[0].end() :]
    left, right = (read(side.strip(), symbols, indices) for side in sides)
    return Statement(left, relation(signs[0]), right)


def read(text: str, symbols: Collection[str], indices: str = "kt") -> Expression:
    """`indices` holds the letter that sums over arms use, and that for rounds if there are any."""
    words = _words(text[:LONGEST], symbols, indices)
    if len(text) > LONGEST or len(words) > MOST_WORDS:
        raise ValueError(f"This is too long: the limit is {MOST_WORDS} symbols and signs a line.")
    _check_brackets(words, text)
    words = _spelt_out(words, symbols, text)
    source = " ".join(word.text for word in words)

    def slip(message: str, offset: int) -> Slip:
        return Slip(message, text, words[source[:offset].count(" ")].column)

    def convert(node: ast.expr) -> Expression:
        match node:
            case ast.Constant(int() | float() as value):
                return float(str(value))  # from text, so that a huge one is infinite
            case ast.Name("e") if "e" not in symbols:
                return ("exp", 1.0)
            case ast.Name(name):
                return name
            case ast.UnaryOp(ast.USub(), a):
                return ("negative", convert(a))
            case ast.UnaryOp(ast.UAdd(), a):
                return convert(a)
            case ast.BinOp(ast.Name("e"), ast.Pow(), b) if "e" not in symbols:
                return ("exp", convert(b))
            case ast.BinOp(a, ast.MatMult(), b):
                return ("sum_k", ("*", convert(a), convert(b)))
            case ast.BinOp(a, sign, b) if type(sign) in _OPERATORS:
                return (_OPERATORS[type(sign)], convert(a), convert(b))
            case ast.Compare(a, [sign], [b]):
                return (_COMPARISONS[type(sign)], convert(a), convert(b))
            case ast.Call(ast.Name("min" | "max" as name), [a], []):
                return (f"{name}_k", convert(a))
            case ast.Call(ast.Name("min" | "max" as name), [a, b], []):
                return (name, convert(a), convert(b))
            case ast.Call(ast.Name("P"), [a], []) if not isinstance(a, ast.Compare):
                raise slip("P takes an event, such as P(a >= b).", node.col_offset)
            case ast.Call(ast.Name(name), [a], []):
                return (name, convert(a))
            case ast.Call(ast.Name(name)):
                raise slip(f"{name} takes one expression in its brackets.", node.col_offset)
        raise slip("This is not one expression. Look for a stray comma or sign.", node.col_offset)

    if not words:
        raise ValueError("An expression is missing here.")
    try:
        return convert(ast.parse(source, mode="eval").body)
    except SyntaxError as error:
        offset = error.offset - 1 if error.offset else len(source)
        raise slip("Something is missing here, or is one too many.", offset) from None


def _words(text: str, symbols: Collection[str], indices: str) -> list[Word]:
    """The words of the text in one spelling. A symbol loses its index: w_k is w."""
    axes = dict.fromkeys("ij", "k") | dict(zip(indices, "kt", strict=False))
    words: list[Word] = []
    for match in _WORD.finditer(text):
        word, column = match["word"], match.start()
        if word not in symbols:
            word = _SPELLINGS.get(word, word).removesuffix("_hat") + "hat" * word.endswith("_hat")
        word += "hat" * bool(match["hat"])
        index = match["index"] or (match["small"] or "").translate(str.maketrans("ₖₜᵢⱼ", "ktij"))
        if word + index in symbols or index == "0":  # W_T is WT, where that is a symbol
            word += index
        elif word in ("sum", "prod") or (word in REDUCTIONS and index):
            index = index or indices  # which is no single letter if there is a choice
            if index not in axes:
                choices = " or ".join(f"{word}_{letter}" for letter in indices)
                raise Slip(f"Write {choices}.", text, column)
            word = f"{word}_{axes[index]}"
        if word.isalpha() and word not in {*symbols, *FUNCTIONS} and {*word} <= {*symbols}:
            held = words and words[-1].text in ("/", "log", "sqrt")
            word = " ".join(f"({word})" if held else word)  # TK is T times K
        words += [Word(piece, column) for piece in word.split()]
    return words


def _check_brackets(words: list[Word], text: str) -> None:
    opened = []
    for word in words:
        if word.text == "(":
            opened.append(word.column)
        elif word.text == ")" and not opened:
            raise Slip("This bracket closes nothing.", text, word.column)
        elif word.text == ")":
            opened.pop()
    if opened:
        raise Slip("This bracket is never closed.", text, opened[-1])


def _spelt_out(words: list[Word], symbols: Collection[str], text: str) -> list[Word]:
    """Refuse unknown words, and put in what print leaves out: 2 ln K is 2 * log(K)."""

    def is_value(word: str) -> bool:
        return word in symbols or word == "e" or bool(re.match(r"\.?[0-9]", word))

    known = {*FUNCTIONS, *_OPERATORS.values(), *_COMPARISONS.values(), *"(),@"}
    for word, column in words:
        if word not in known and not is_value(word):
            raise Slip(_unknown(word, symbols), text, column)

    spelt: list[Word] = []
    for (word, column), (following, _) in pairwise([*words, Word("", 0)]):
        last = spelt[-1].text if spelt else ""
        if word in FUNCTIONS and following != "(":  # noqa: SIM102
            if not (word in ("log", "sqrt") and is_value(following)):
                raise Slip(f"Put brackets round all that {word} applies to.", text, column)
        if last in FUNCTIONS and word != "(":
            if following == "**":
                raise Slip(f"Put brackets round all that {last} applies to.", text, column)
            spelt += [Word(piece, column) for piece in ("(", word, ")")]
            continue
        if (last == ")" or is_value(last)) and (word in {"(", *FUNCTIONS} or is_value(word)):
            spelt.append(Word("*", column))
        spelt.append(Word(word, column))
    return spelt


def _unknown(word: str, symbols: Collection[str]) -> str:
    if word == "\\":
        return "Write plain text, such as eta * w, and not LaTeX."
    if word in ("k", "t", "_"):
        return "Leave the indices out: a symbol stands for every arm and round at once."
    if not word[0].isalpha():
        return f"The sign {word} has no meaning here."
    known = sorted({*symbols, *FUNCTIONS})
    guesses = [name for name in known if name.lower() == word.lower()]
    guess = "".join(
        f" Do you mean {name}?" for name in guesses or get_close_matches(word, known, 1)
    )
    return f"There is no symbol {word} here.{guess} The symbols are {', '.join(symbols)}."
