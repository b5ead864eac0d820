"""The figures in Widmer's "Discovering Simple Rules in Complex Data" (2003)."""

from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import Rule
from musicrules.learn.data.conditions import Condition

TL2 = Rule(
    "ritardando",
    (
        Condition("abstract_duration_context", "=", "equal-longer"),
        Condition("metr_strength", "<=", 1),
    ),
)
TL2_COUNTS = Counts(1894, 13410, 588, 20551)

RULES = {
    "ritardando": 4,
    "accelerando": 2,
    "crescendo": 3,
    "diminuendo": 3,
    "staccato": 4,
    "legato": 1,
}
"""How many rules the paper has for each class. It learns none for portato."""

TABLE_1_CLASSES = (*RULES, "portato")
TABLE_1 = {
    "slow 2/2": (790, 786, 677, 580, 1374, 473, 625),
    "slow 3/4": (1209, 1169, 1081, 942, 1371, 1326, 1177),
    "slow 4/4": (903, 916, 836, 708, 961, 1212, 821),
    "slow 3/8": (157, 153, 151, 100, 150, 216, 125),
    "slow 6/8": (598, 667, 523, 469, 1037, 458, 530),
    "fast 2/2": (1945, 1925, 1662, 1447, 3227, 1305, 1394),
    "fast 2/4": (2148, 2206, 1851, 1376, 4270, 887, 1345),
    "fast 3/4": (2048, 1972, 1838, 1467, 3611, 1387, 1289),
    "fast 4/4": (2107, 2078, 1781, 1413, 3486, 1338, 1537),
    "fast 3/8": (738, 711, 623, 435, 1387, 337, 343),
    "fast 6/8": (767, 724, 606, 492, 1258, 317, 542),
    "slow": (3657, 3691, 3268, 2799, 4893, 3685, 3278),
    "fast": (9753, 9616, 8361, 6630, 17239, 5571, 6450),
    "total": (13410, 13307, 11629, 9429, 22132, 9256, 9728),
}
TABLE_2 = {
    "ritardando": Counts(3069, 13410, 1234, 20551),
    "accelerando": Counts(397, 13307, 179, 20550),
    "crescendo": Counts(1318, 11629, 591, 18260),
    "diminuendo": Counts(625, 9429, 230, 20113),
    "staccato": Counts(6916, 22132, 1089, 18984),
    "legato": Counts(687, 9256, 592, 31860),
}
TABLE_3 = {
    "ritardando": Counts(596, 2036, 242, 3175),
    "accelerando": Counts(90, 2193, 45, 3013),
    "crescendo": Counts(210, 1601, 87, 3055),
    "diminuendo": Counts(53, 1598, 45, 2725),
    "staccato": Counts(861, 2192, 228, 3996),
    "legato": Counts(131, 2827, 57, 3361),
}
TABLE_4 = {
    "ritardando": Counts(1752, 2537, 327, 2988),
    "accelerando": Counts(1472, 2767, 110, 2746),
    "crescendo": Counts(601, 2392, 285, 2578),
    "diminuendo": Counts(0, 2249, 0, 2784),
    "staccato": Counts(950, 2932, 166, 2802),
    "legato": Counts(17, 2011, 27, 3723),
}

TABLE_6 = {
    "RL 0.9": (8.25, 0.2053, 0.854),
    "RL 0.7": (13.65, 0.4573, 0.708),
    "RIPPER": (7.27, 0.4854, 0.670),
    "PLCG 0.7": (5.69, 0.3026, 0.741),
    "PLCG-RIP 0.7": (1.61, 0.2399, 0.757),
    "PLCG-RIP 0.65": (2.14, 0.3274, 0.692),
}
TABLE_6_MEASURES = ("rules_a_run", "coverage", "precision")
TABLE_5_LEARNERS = ("RL 0.9", "RL 0.7", "PLCG 0.7")
