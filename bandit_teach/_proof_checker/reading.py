"""From the text that a reader types to expressions. It may be Python, print or LaTeX."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from .expressions import OPPOSITE, Expression, Statement, product

LONGEST = 600  # characters in one expression
MOST_WORDS = 200
DEEPEST = 60  # brackets and signs inside one another

REDUCTIONS = ("sum", "prod", "min", "max")
FUNCTIONS = {"exp", "log", "sqrt", "abs", "E", "E_t", "P", "earlier", "min", "max"}
FUNCTIONS |= {f"{reduction}_{index}" for reduction in REDUCTIONS for index in "kt"}

GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "eps": "ε", "eta": "η"}
GREEK |= {"lam": "λ", "mu": "μ", "nu": "ν", "sigma": "σ", "Delta": "Δ"}
GREEK |= {"theta": "θ", "xi": "ξ", "pi": "π", "tau": "τ", "rho": "ρ"}
SPELLINGS = {letter: name for name, letter in GREEK.items()} | {
    **{"√": "sqrt", "ln": "log", "𝔼": "E", "ℙ": "P", "Pr": "P", "minimum": "min", "maximum": "max"},
    **{"Σ": "sum", "∑": "sum", "Π": "prod", "∏": "prod", "ℓ": "l", "ϵ": "eps", "µ": "mu"},
    **{"lambda": "lam", "epsilon": "eps", "varepsilon": "eps", "ell": "l", "ellhat": "lhat"},
}
_RELATIONS = {"==": "=", "=<": "<=", "≤": "<=", "≥": ">=", r"\lt": "<", r"\gt": ">"}
RELATION = r"[<>=]=|=<|[<>=≤≥]|\\[lg](?:eqslant|eq|e|t)(?![A-Za-z])"
SPACE = (  # with all of LaTeX that changes only the look
    r"(?:[\s&$~]|\\(?:q?quad|left|right|[Bb]igg?[lr]?|displaystyle|(?:no)?limits)(?![A-Za-z])"
    r"|\\[,;:! ]|\\$)*"
)
_FONT = r"\\(?:math(?:rm|bbm?|ds|bf|it|cal|sf)|text(?:rm)?|operatorname)(?![A-Za-z])"
_OPEN, _CLOSE, _BAR = r"[(\[{⟨]|\\\{|\\langle", r"[)\]}⟩]|\\\}|\\rangle", r"\||\\[lr]?vert"
_DOT, _MINUS = r"[·⋅]|\\cdot", "[-−–]"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e-?[0-9]+)?"
_NAME = (
    r"\\[A-Za-z]+|(?:np\.|math\.)?[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]{2,})*|[^\W\d_²³ₖₜᵢⱼ]|[√∑∏]"
)
_SMALL = str.maketrans("ₖₜᵢⱼ₀", "ktij0")


def relations(text: str) -> list[re.Match[str]]:
    """The signs such as <= that stand outside all brackets, and so divide a chain into lines."""
    found, depth = [], 0
    for match in re.finditer(rf"{RELATION}|[()\[\]{{}}]", text):
        if match[0] in "([{)]}":
            depth += 1 if match[0] in "([{" else -1
        elif depth <= 0:
            found.append(match)
    return found


def relation(sign: str) -> str:
    return _RELATIONS.get(sign) or {r"\le": "<=", r"\ge": ">="}.get(sign[:3], sign)


def is_empty(text: str) -> bool:
    return bool(re.fullmatch(SPACE, text))


class Print(NamedTuple):
    """How an exercise prints its formulas, so that they can be typed that way too."""

    indices: str = "kt"  # the letter that sums over arms use, and that for rounds if there are any
    looks: Mapping[str, str] = {}  # the TeX of each symbol, and perhaps of E
    indicators: Collection[str] = ()  # the symbols that are 0 or 1


def read_statement(text: str, symbols: Collection[str], style: Print) -> Statement:
    signs = relations(text)
    if len(signs) != 1:
        advice = f"Write two sides with one of {', '.join(OPPOSITE)} between them."
        raise Parser(text, symbols, style).slip(advice)
    sides = text[: signs[0].start()], text[signs[0].end() :]
    left, right = (read(side.strip(), symbols, style) for side in sides)
    return Statement(left, relation(signs[0][0]), right)


def read(text: str, symbols: Collection[str], style: Print = Print()) -> Expression:  # noqa: B008
    if len(text) > LONGEST or len(re.findall(r"\w+|\*\*|[^\s\\{}]", text)) > MOST_WORDS:
        raise ValueError(f"This is too long: the limit is {MOST_WORDS} symbols and signs a line.")
    if is_empty(text):
        raise ValueError("An expression is missing here.")
    parser = Parser(text, symbols, style)
    expression = parser.comparison()
    if parser.sees(_CLOSE):
        raise parser.slip("This bracket closes nothing.")
    if not parser.sees(r"[.,]?" + SPACE + "$"):  # a formula in print may end a sentence
        raise parser.stray()
    return expression


class Parser:
    """Recursive descent: each method reads one kind of thing at `place`, and moves past it."""

    def __init__(self, text: str, symbols: Collection[str], style: Print) -> None:
        self.text, self.symbols = text, symbols
        self.indices, self.looks, self.indicators = style
        self.place = self.depth = 0
        self.in_bars = False
        self.axes = dict.fromkeys("ij", "k") | dict(zip(self.indices, "kt", strict=False))

    def sees(self, pattern: str) -> re.Match[str] | None:
        self.place = re.compile(SPACE).match(self.text, self.place).end()  # type: ignore[union-attr]
        return re.compile(pattern).match(self.text, self.place)

    def take(self, pattern: str, adjacent: bool = False) -> re.Match[str] | None:
        match = re.compile(pattern).match(self.text, self.place) if adjacent else self.sees(pattern)
        self.place = match.end() if match else self.place
        return match

    def slip(self, message: str, place: int | None = None) -> ValueError:
        """For text that cannot be read. The message points at the place."""
        before = self.text[: self.place if place is None else place]
        column = len(before.replace("\u0302", ""))  # a hat takes no column of its own
        return ValueError(f"{message}\n    {self.text}\n    {' ' * column}^")

    def stray(self) -> ValueError:
        sign = self.text[self.place : self.place + 1]
        if sign in "+-*/^,)]}<>=|":
            return self.slip("Something is missing here, or is one too many.")
        if sign == "_":
            return self.slip("No symbol here has this index.")
        return self.slip(f"The sign {sign} has no meaning here.")

    def comparison(self) -> Expression:
        left = self.sum()
        if self._is_indicator(left) and self.take(
            r"(?:==?|>=|≥|\\geq?)\s*1(?![\d.])(?=\s*(?:\\?[)\]}]))"
        ):
            return left  # the event that it is 1
        if self.sees(r"==?(?!<)"):
            raise self.slip("An event needs one of <, <=, > and >=.")
        sign = self.take(RELATION)
        return (relation(sign[0]), left, self.sum()) if sign else left

    def _is_indicator(self, expression: Expression) -> bool:
        if not isinstance(expression, tuple):
            return expression in self.indicators
        keeps = expression[0][:3] in ("*", "min", "max", "pro")
        return keeps and all(map(self._is_indicator, expression[1:]))

    def sum(self) -> Expression:
        whole = self.product()
        while sign := self.take(rf"\+|{_MINUS}"):
            whole = ("+" if sign[0] == "+" else "-", whole, self.product())
        return whole

    def product(self, inside: str = "") -> Expression:
        """`inside` names the sum or minimum without brackets whose terms these are."""
        whole = self.signed()
        times = rf"\*|×|\\times|{_DOT}"
        while not (inside and self.sees(rf"(?:{times})?{SPACE}\\{inside}")):
            if self.take("/"):
                whole = ("/", whole, self.signed(held=True))
            elif self.take("@"):
                whole = ("sum_k", ("*", whole, self.signed()))
            elif self.take(times) or self._sees_factor():
                whole = ("*", whole, self.signed())
            else:
                break
        return whole

    def _sees_factor(self) -> bool:
        if self.sees(_BAR):
            return not self.in_bars
        return bool(self.sees(f"(?!{RELATION}|{_CLOSE})(?:{_OPEN}|{_NUMBER}|{_NAME}|[½¼])"))

    def signed(self, held: bool = False) -> Expression:
        """If `held`, as after a division sign, letters that touch are one factor: 1/TK."""
        self.depth += 1
        if self.depth > DEEPEST:
            raise ValueError(f"This is nested too deeply: the limit is {DEEPEST} levels.")
        if sign := self.take(rf"\+|{_MINUS}"):
            whole = self.signed(held) if sign[0] == "+" else ("negative", self.signed(held))
        else:
            whole = self.atom(held)
            if small := self.take("[²³]"):
                whole = ("**", whole, 2.0 + "²³".index(small[0]))
            elif self.take(r"\^|\*\*"):
                exponent = self.signed()
                whole = ("exp", exponent) if whole == ("exp", 1.0) else ("**", whole, exponent)
        self.depth -= 1
        return whole

    def atom(self, held: bool = False) -> Expression:
        if symbol := self._printed_symbol(self.symbols):
            return self._over_arms(symbol)
        if self.take(_pattern(self.looks.get("E", "E"))):
            return self._function("E", self.place - 1)
        if self.sees(_OPEN):
            return self._bracket(1, "A bracket holds one expression.")[0]
        if bar := self.take(_BAR):
            outer, self.in_bars = self.in_bars, True
            inside, self.in_bars = self.sum(), outer
            if not self.take(_BAR):
                raise self.slip("This bar is never closed.", bar.start())
            return ("abs", inside)
        if number := self.take(_NUMBER) or self.take(rf"{_FONT}\s*(?:1|\{{1\}})"):
            return 1.0 if "\\" in number[0] else float(number[0])
        if fraction := self.take("[½¼]"):
            return ("/", 1.0, 2.0 if fraction[0] == "½" else 4.0)
        if self.take(r"\\[td]?frac(?![A-Za-z])"):
            return ("/", self._argument(), self._argument())
        if self.take(r"\\sqrt(?![A-Za-z])"):
            power = ("/", 1.0, self.atom()) if self.sees(r"\[") else None
            return ("**", self._argument(), power) if power else ("sqrt", self._argument())
        start, name = self.place, self._name()
        if name not in self.symbols and name in {*FUNCTIONS, *REDUCTIONS}:
            return self._function(name, start)
        letters = {*self.symbols, "e"}
        if name not in letters and {*name} <= letters and self.text.startswith(name, start):
            if held:
                return product([self._symbol(letter, start) for letter in name])
            name, self.place = name[0], start + 1  # TK is T times K
        return self._over_arms(self._symbol(name, start))

    def _argument(self) -> Expression:
        """Of a LaTeX command: a group in braces, or one character."""
        if digit := self.take("[0-9]"):
            return float(digit[0])
        word = self.sees("[A-Za-z][A-Za-z0-9]+")
        if word and word[0] not in self.symbols:
            self.place += 1
            return self._symbol(word[0][0], word.start())
        return self.atom()

    def _bracket(self, most: int, too_many: str, place: int | None = None) -> list[Expression]:
        start, outer, self.in_bars = self.place, self.in_bars, False
        self.take(_OPEN)
        inside = [self.comparison()]
        while self.take(","):
            inside.append(self.comparison())
        if self.sees("$"):
            raise self.slip("This bracket is never closed.", start)
        if not self.take(_CLOSE):
            raise self.stray()
        self.in_bars = outer
        if len(inside) == 2 and self.text.startswith(("⟨", r"\langle"), start):
            return [("sum_k", ("*", *inside))]
        if len(inside) > most:
            raise self.slip(too_many, place)
        return inside

    def _name(self) -> str:
        """In one spelling: η is eta, and both \\hat{\\ell} and l_hat are lhat."""
        if command := self.take(rf"{_FONT}|\\(?:wide)?(hat|tilde|bar)(?![A-Za-z])"):
            braced = self.take(r"\{")
            letter = None if braced else self.take("[A-Za-z]")
            name = letter[0] if letter else self._name()
            if braced:
                self._index()
                if not self.take(r"\}"):
                    raise self.stray()
            return name + (command[1] or "")
        if not (word := self.take(_NAME)):
            raise self.stray()
        name = re.sub(r"^(?:\\|np\.|math\.)", "", word[0])
        if name not in self.symbols:
            name = re.sub(r"_(hat|star)$", r"\1", SPELLINGS.get(name, name))
        return name + "hat" * bool(self.take("\u0302", adjacent=True))

    def _index(self) -> str:
        """Move past the indices of a symbol, and give those that may be part of its name."""
        arms = "".join(letter for letter in f"{self.indices[0]}ijk" if letter not in self.symbols)
        above = rf"\^(?:[{arms}](?![A-Za-z])|\{{[{arms}]\}})" if arms else "(?!)"
        below = r"_([A-Za-z0*])(?![A-Za-z0-9])|_\{([A-Za-z0*])\}|_\{[ijkt], ?[ijkt]\}|\[[ijkt]\]"
        kept = ""
        while index := self.take(rf"{below}|\^(\*)|\^\{{(\*)\}}|([ₖₜᵢⱼ₀])|{above}", adjacent=True):
            kept += "".join(filter(None, index.groups())).translate(_SMALL).replace("*", "star")
        return kept

    def _symbol(self, name: str, start: int) -> Expression:
        if name == "e" and name not in self.symbols:
            return ("exp", 1.0)
        index = self._index()
        if name + index in self.symbols or index in ("0", "star"):  # W_T is WT, if there is one
            name += index
        if name in self.symbols:
            return name
        raise self.slip(_unknown(name, self.symbols), start)

    def _printed_symbol(self, symbols: Collection[str]) -> str:
        """The symbol whose own TeX stands here. The longest wins."""
        matches = {name: self.sees(_pattern(look)) for name, look in self.looks.items()}
        ends = {name: m.end() for name, m in matches.items() if m and name in symbols}
        name = max(ends, key=ends.__getitem__, default="")
        if name:
            self.place = ends[name]
            self._index()
        return name

    def _over_arms(self, first: Expression) -> Expression:
        """In print, w_t · l_t is a sum over the arms, and so is l at the arm drawn, I_t."""
        if "drawn" in self.symbols and self.take(r"[_^](?:I|\{I(?:_t)?\})(?:_t)?|\[I(?:_t)?\]"):
            return ("sum_k", ("*", "drawn", first))
        arm = rf"[_^]\{{?{self.indices[0]}"
        start, written = self.place, self.text[: self.place]
        is_bare = written.endswith(("_t", "ₜ")) or self.sees(r"\\cdot")
        is_vector = re.search(arm, self.looks.get(str(first), ""))
        in_sum = re.search(r"sum(?!_\{?t)|[Σ∑](?!_?[tₜ])", re.split(r"[-+]", written)[-1])
        is_dot = is_vector and is_bare and not in_sum and not re.search(f"{arm}(?:_t)?$", written)
        if is_dot and self.take(_DOT) and self.sees(r"\\hat|\\ell|ℓ|l"):
            return ("sum_k", ("*", first, self.signed()))
        self.place = start
        return first

    def _function(self, name: str, start: int) -> Expression:
        if name in REDUCTIONS:
            name = self._reduction(name, start)
        elif name == "E" and self.take(r"_t|_\{t\}|ₜ", adjacent=True):
            name = "E_t"  # given the earlier draws
        # In print a sum takes in the whole product after it. sum_k(…) ends with its bracket.
        spaced = self.text[start] in "Σ∑Π∏" and self.text.startswith(" ", self.place)
        is_printed = self.text[start] == "\\" or spaced
        if name[:-2] in REDUCTIONS and (is_printed or not self.sees(_OPEN)):
            return (name, self.product(inside=name[:-2] if name[:3] == "sum" else ""))
        if not self.sees(_OPEN):
            if name in ("P", "E_t", "abs", "earlier"):
                raise self.slip(f"Put brackets round all that {name} applies to.", start)
            inside = self.product() if name in ("E", "min", "max") else self.signed(held=True)
            return (f"{name}_k" if name in REDUCTIONS else name, inside)
        if name == "P" and (symbol := self._printed_symbol(self.indicators)):
            return ("E", symbol)  # P(A), where 1{A} is a symbol
        most, count = (2, "two expressions") if name in REDUCTIONS else (1, "one expression")
        inside, *more = self._bracket(most, f"{name} takes {count} in its brackets.", start)
        if name in REDUCTIONS:  # min or max
            return (name, inside, *more) if more else (f"{name}_k", inside)
        if name == "P" and self._is_indicator(inside):
            return ("E", inside)
        if name == "P" and not (isinstance(inside, tuple) and inside[0] in OPPOSITE):
            raise self.slip("P takes an event, such as P(a >= b).", start)
        return (name, inside)

    def _reduction(self, name: str, start: int) -> str:
        """A sum runs over all the arms or all the rounds, so no other limits can be written."""
        first = "2" if self.looks.get("t") == "t" else "1"  # an exercise's own t begins at 2
        last = f"[KTst{self.indices[0].upper()}]"
        limits = rf"_\{{\s*([A-Za-z])\s*(?:=\s*{first}\s*)?\}}(?:\^(?:{last}|\{{{last}\}}))?"
        index = self.take(rf"_([A-Za-z])|([ₖₜᵢⱼ])|{limits}", adjacent=True)
        letter = "".join(filter(None, index.groups())).translate(_SMALL) if index else self.indices
        if not self.text.startswith("_", self.place):
            if not index and name in ("min", "max"):
                return name
            if letter in self.axes:
                return f"{name}_{self.axes[letter]}"
        choices = " or ".join(f"{name}_{letter}" for letter in self.indices)
        raise self.slip(f"Write {choices}, which takes in every term.", start)


@cache
def _pattern(look: str) -> str:
    """What matches a symbol's TeX, however it is spaced, and with or without spare braces."""
    if not re.search(r"[_^(]|\\(?:hat|tilde|bar)|\\\{", look):
        return "(?!)"  # its name will do
    if event := re.fullmatch(r"\\mathbf\{1\}\\\{(.+)\\\}", look):  # in any brackets, 1 or no 1
        one = rf"(?:(?:{_FONT}\s*)?(?:[1I𝟙]|\{{[1I]\}})_?)?"
        inside = "(?:I(?:_t)? *==? *k)" if event[1] in ("I = k", "I_t = k") else _pattern(event[1])
        return SPACE.join([one, r"(?:\{\\\{|\\\{|[(\[{])", inside, r"(?:\\\}\}|\\\}|[)\]}])"])
    if r"\cdot" in look:
        first, second = map(_pattern, look.split(r"\cdot", 1))
        return SPACE.join([r"(?:\\langle|⟨)?", first, f"(?:,|{_DOT})", second, r"(?:\\rangle|⟩)?"])
    look = re.sub(r"\^[kh]$", "", re.sub(rf"{_FONT}\s*(?:\{{([^{{}}]*)\}})?", r" \1", look))
    look = re.sub(r"(?<!\\)\{\s*(\\?[A-Za-z]+|\w)\s*\}", r" \1", look)
    pieces = []
    for word in re.findall(r"\\?[A-Za-z]+|\\[{}]|[^\s\\]", re.sub(r"\\[,;! ]", " ", look)):
        name = SPELLINGS.get(word.lstrip("\\"), word.lstrip("\\"))
        forms = [re.escape(word), *(re.escape(x) for x, y in SPELLINGS.items() if y == name)]
        forms += {r"\lt": ["<"], r"\ge": [r"\\geq|>=|≥"], r"\frac": [r"\\[td]frac"]}.get(word, [])
        piece = "(?:" + "|".join(x + "(?![A-Za-z])" * x[-1].isalpha() for x in forms) + ")"
        is_letter = word[-1].isalnum() or word == "*"
        font = rf"(?:{_FONT}\s*)?"
        pieces.append(rf"{font}(?:{piece}|\{{\s*{piece}\s*\}})" if is_letter else piece)
    return SPACE.join(pieces)


def _unknown(word: str, symbols: Collection[str]) -> str:
    if word in ("k", "t"):
        return "Leave the indices out: a symbol stands for every arm and round at once."
    known = sorted({*symbols, *FUNCTIONS})
    guesses = [name for name in known if name.lower() == word.lower()]
    guess = "".join(
        f" Do you mean {name}?" for name in guesses or get_close_matches(word, known, 1, 0.76)
    )
    return f"There is no symbol {word} here.{guess} The symbols are {', '.join(symbols)}."
