"""The papers that several plugins come from."""

DEZFOULI_2012 = "Dezfouli & Balleine (2012), Eur J Neurosci 35:1036"
DEZFOULI_2013 = "Dezfouli & Balleine (2013), PLoS Comput Biol 9:e1003364"
DAW_2005 = "Daw, Niv & Dayan (2005), Nat Neurosci 8:1704"
DAW_2011 = "Daw, Gershman, Seymour, Dayan & Dolan (2011), Neuron 69:1204"
HUYS_2014 = "Huys, Tobler, Hasler & Flagel (2014), Prog Brain Res 211:31"
KERAMATI_2011 = "Keramati, Dezfouli & Piray (2011), PLoS Comput Biol 7:e1002055"
MILLER_2019 = "Miller, Shenhav & Ludvig (2019), Psychol Rev 126:292"
