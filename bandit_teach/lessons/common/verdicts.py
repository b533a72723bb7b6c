"""Two numbers and a verdict on them, which a reader can check from the digits that are shown."""

import numpy as np

from ..._support.arrays import Array


def compared(left: Array | float, right: Array | float) -> str:
    """Two numbers and the sign between them, with enough figures to show that it is true."""
    if np.isclose(left, right, rtol=1e-9, atol=1e-12):
        return f"{right:z,.4g} = {right:z,.4g}"
    figures = next(n for n in range(4, 17) if f"{left:.{n}g}" != f"{right:.{n}g}")
    return f"{left:z,.{figures}g} {'<' if left < right else '>'} {right:z,.{figures}g}"


def judged(left: Array | float, right: Array | float, is_equation: bool = False) -> tuple[str, str]:
    """The comparison, and the verdict on the claim that left ≤ right, or that they are equal."""
    text = compared(left, right)
    return text, "✓ holds" if "=" in text or ("<" in text and not is_equation) else "✗ fails"
