"""The checker of chains of inequalities. docs/proofs.md states the rules that it follows.

`lines` and `reading` turn the reader's text into `expressions`, and `games` gives them values.
`algebra` says which are equal, `coincidences` which only by luck, and `signs` and `known_signs`
which are evidently positive. `citations` finds the facts that a reason names, `reasons` asks
whether they give a step, and `chains` judges each line and then the whole.
"""
