"""The quantities in the proofs, computed on runs and on small games; and the checker of chains.

A chain is checked in this order: `reading` turns the reader's text into `expressions`, `games`
gives them values, `reasons` asks whether a fact gives a step, and `chains` judges each line.
"""
