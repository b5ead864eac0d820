"""The route that a score's repeat signs, endings and jumps ask for.

A route is a sequence of rows of ``Score.bars``. After a da capo or dal segno, repeats are not
taken again and the last ending is played.
"""

from musicrules.errors import MAX_BARS, ReadError
from musicrules.model.score import Score, Sign


def repeat_targets(score: Score) -> dict[int, int]:
    """Map each bar that closes a repeat to the bar where that repeat starts.

    Without a start sign a repeat goes back to where the previous one finished, or to the top.
    """
    signs, endings = score.bars["signs"].tolist(), score.bars["endings"].tolist()
    targets, start = {}, 0
    for row, sign in enumerate(signs):
        after_repeat = row > 0 and (signs[row - 1] & Sign.REPEAT_END or endings[row - 1])
        if not endings[row] and (sign & Sign.REPEAT_START or after_repeat):
            start = row
        if sign & Sign.REPEAT_END:
            targets[row] = start
    return targets


def jump_targets(score: Score) -> dict[int, int]:
    """Map each bar that ends in da capo, dal segno or "to coda" to the bar that it leads to."""
    signs = score.bars["signs"].tolist()
    targets, segno = {}, 0
    for row, sign in enumerate(signs):
        if sign & Sign.SEGNO:
            segno = row
        if sign & (Sign.DA_CAPO | Sign.DAL_SEGNO):
            targets[row] = 0 if sign & Sign.DA_CAPO else segno
    coda = None
    for row in reversed(range(len(signs))):
        if signs[row] & Sign.TO_CODA and coda is not None:
            targets.setdefault(row, coda)
        if signs[row] & Sign.CODA:
            coda = row
    return targets


def _last_endings(endings: list[int]) -> list[int]:
    """For each bar in a run of endings, the highest ending of that run."""
    last = [0] * len(endings)
    for row in reversed(range(len(endings))):
        if endings[row]:
            following = endings[row + 1] if row + 1 < len(endings) else 0
            new_run = following & 1 and not endings[row] & 1
            last[row] = max(
                endings[row].bit_length(), 0 if new_run or not following else last[row + 1]
            )
    return last


def notated_route(score: Score) -> list[int]:
    """Play every repeat and jump as the score asks."""
    if score.play_order is not None:
        return list(score.play_order)
    signs, endings, times = (score.bars[name].tolist() for name in ("signs", "endings", "times"))
    repeats, jumps, last = repeat_targets(score), jump_targets(score), _last_endings(endings)
    route: list[int] = []
    taken: set[int] = set()
    row, turn, resume = 0, 1, -1
    while row < len(signs):
        if len(route) > MAX_BARS:
            raise ReadError(score.name, f"its repeats play more than {MAX_BARS:,} bars")
        replay = row <= resume
        if endings[row] and not endings[row] >> ((last[row] if replay else turn) - 1) & 1:
            row += 1
            continue
        if row and endings[row - 1] and not endings[row]:
            turn = 1
        route.append(row)
        sign = signs[row]
        rounds = max(last[row], 2) if endings[row] else times[row]
        if row in repeats and not replay and turn < rounds:
            row, turn = repeats[row], turn + 1
        elif replay and sign & Sign.FINE:
            break
        elif row in jumps and jumps[row] > row and replay:
            row, turn = jumps[row], 1
        elif row in jumps and jumps[row] <= row and row not in taken:
            taken.add(row)
            row, turn, resume = jumps[row], 1, row
        else:
            turn = 1 if row in repeats and not endings[row] else turn
            row += 1
    return route
