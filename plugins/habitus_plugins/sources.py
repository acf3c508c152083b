"""The papers that several plugins come from."""

DEZFOULI_2012 = "Dezfouli & Balleine (2012), Eur J Neurosci 35:1036"
