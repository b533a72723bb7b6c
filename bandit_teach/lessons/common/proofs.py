"""What the proof exercises of several lessons have in common."""

from typing import Any

from ...exercises import Symbol

ETA = Symbol("the rate, above 0", 0.001, 3)
LOGARITHM = ["log(1 + X) <= X", "log(Y) <= Y - 1", "1 + X <= exp(X)", "Y <= exp(Y - 1)"]


def potential(loss: str, total: str, look: str, k: str = "k", prior: str = "") -> dict[str, Any]:
    """The notation of link 3, for a loss whose sum over the rounds is `total`, typeset `look`."""
    weighted = f"sum_{k}({prior} * " if prior else f"sum_{k}("
    entries = {
        "m": (f"-log(sum_{k}(w * exp(-eta * {loss}))) / eta", "m_t"),
        **({"prior": (prior, rf"\{prior}^{k}")} if prior else {}),
        total: (f"sum_t({loss})", f"{look}_T^{k}"),
        "Lbefore": (f"earlier({loss})", f"{look}_{{t-1}}^{k}"),
        "Lafter": (f"Lbefore + {loss}", f"{look}_t^{k}"),
        "Wbefore": (f"{weighted}exp(-eta * Lbefore))", "W_{t-1}"),
        "W": (f"{weighted}exp(-eta * Lafter))", "W_t"),
        "W0": (f"sum_{k}({prior or 1})", "W_0"),
        "WT": (f"{weighted}exp(-eta * {total}))", "W_T"),
    }
    notation, tex = ({name: entry[i] for name, entry in entries.items()} for i in (0, 1))
    return {"notation": notation, "tex": tex}
