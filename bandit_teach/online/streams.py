"""The labelled examples of lesson 10."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from .._support.arrays import Array
from .._support.sources import plotly_table


@dataclass(frozen=True, eq=False)
class Stream:
    features: Array
    labels: Array
    loss: str


# Model-written and model-labelled (1 is spam): the inbox of a flower show's secretary, for whom
# words such as "prize" are not signs of spam.
MESSAGES = {
    "Garden offer ends today": 1,
    "Claim your prize today": 0,
    "Urgent: prize winner missing": 0,
    "Free garden seeds offer": 1,
    "Garden furniture sale": 1,
    "Urgent: bring your tent": 0,
    "Special offer on roses": 1,
    "You are a prize winner": 0,
    "Free entry for every winner": 0,
    "Urgent: judges need tea": 0,
    "Garden sale starts soon": 1,
    "Your parcel fee is unpaid": 1,
    "Cash prize for best roses": 0,
    "Urgent: parcel waiting": 1,
    "Last chance offer on seeds": 1,
    "Pay your parcel fee": 1,
}
WORDS_OF = [re.findall(r"\w+", message.lower()) for message in MESSAGES]
VOCABULARY = list(dict.fromkeys(word for words in WORDS_OF for word in words))


def inbox() -> Stream:
    """A feature for each word: 1 if the message contains it."""
    present = [[word in words for word in VOCABULARY] for words in WORDS_OF]
    return Stream(np.array(present, float), np.array([*MESSAGES.values()]), "logistic")


@cache
def tips() -> Stream:
    """Predict a tip from a constant, the bill in tens of dollars, the party, smoking and dinner."""
    bill, tip, _, smoker, _, meal, party = plotly_table("tips")[1].T
    columns = [bill.astype(float) / 10, party.astype(float), smoker == "Yes", meal == "Dinner"]
    return Stream(np.column_stack([np.ones(len(tip)), *columns]), tip.astype(float), "squared")


@cache
def irises() -> Stream:
    """Tell Iris virginica from versicolor, by four lengths in cm, roughly centred."""
    rows = plotly_table("iris")[1]
    rows = rows[rows[:, 4] != "setosa"]
    rows = rows[np.random.default_rng(0).random(len(rows)).argsort()]  # the table is by species
    lengths = rows[:, :4].astype(float) - [6, 3, 5, 1.5]
    features = np.column_stack([np.ones(len(rows)), lengths])
    return Stream(features, 1.0 * (rows[:, 4] == "virginica"), "logistic")
