"""The compiled grower. It trusts its indices, so call it through `Grower`.

Each row brings `width` numbers to a split: 1, its weight, and its weighted targets.
"""

from typing import Any

import numpy as np

from recla_builtin.trees.compiling import add_lanes, compiled, part
from recla_builtin.trees.sparse_loops import (
    CELLS_PER_JUMP,
    add_terms,
    add_zeros,
    mark,
    marked_cells,
    read_column,
    sort_cells,
)
from recla_builtin.trees.table import LANES, SLOTS, Ranks

BITS = 32
"""The size of a random number, of a rank and of a row's number."""
TIE = 1 + 1e-11
"""A split must beat another by this factor, so that the order of a sum can't decide."""


@compiled
def grow(
    ranks: Ranks, terms: Any, rows: Any, columns: Any, limits: Any, work: Any, nodes: Any
) -> int:
    """Grow a tree on `rows` into `nodes`, and return the number of nodes.

    `nodes` starts as zeros. A root whose gain is infinite has been given its split.
    """
    open_nodes = work.open_nodes
    nodes[0].stop, nodes[0].left, nodes[0].right = len(rows), -1, -1
    n_nodes, n_searched, n_open = 1, 0, 0
    while n_nodes < 2 * limits.max_leaves - 1:
        for index in range(n_searched, n_nodes):
            node = nodes[index]
            own = rows[node.start : node.stop]
            if node.gain == np.inf or (
                node.depth < limits.max_depth
                and len(own) >= 2 * limits.min_rows
                and _differ(terms, own)
                and _search(ranks, terms, own, columns, limits, work, node)
            ):
                open_nodes[n_open], n_open = index, n_open + 1
        if not n_open:
            break
        n_searched, n_open, chosen = n_nodes, n_open - 1, n_open - 1
        if limits.best_first:
            for other in range(n_open):
                if nodes[open_nodes[other]].gain > TIE * nodes[open_nodes[chosen]].gain:
                    chosen = other
        node, left, right = nodes[open_nodes[chosen]], nodes[n_nodes], nodes[n_nodes + 1]
        open_nodes[chosen] = open_nodes[n_open]
        middle = node.start + _partition(ranks, rows[node.start : node.stop], work, node)
        left.start, left.stop, right.start, right.stop = node.start, middle, middle, node.stop
        left.depth = right.depth = node.depth + 1
        node.left, node.right, n_nodes = n_nodes, n_nodes + 1, n_nodes + 2
        left.left = left.right = right.left = right.right = -1
    return n_nodes


@part
def _differ(terms: Any, rows: Any) -> bool:
    """Say whether the rows' targets differ by more than the rounding of their weights."""
    first = rows[0]
    for row in rows:
        for lane in range(2, terms.shape[1]):
            one, other = terms[row, lane] * terms[first, 1], terms[first, lane] * terms[row, 1]
            if abs(one - other) > (TIE - 1) * abs(one):
                return True
    return False


@part
def _search(
    ranks: Ranks, terms: Any, rows: Any, columns: Any, limits: Any, work: Any, node: Any
) -> bool:
    """Note the best split among some random columns in `node`, and say whether there is one."""
    values, owners, starts, sums, state = work.values, rows, work.starts, work.sums, work.state
    width = terms.shape[1]
    (by_column, by_row), total, marks = ranks, work.total, work.marks
    dense, is_sparse = by_column.dense, len(by_column.indptr) > 0
    is_large = CELLS_PER_JUMP * len(rows) * len(columns) > len(terms) * limits.n_columns
    if is_sparse:
        owners = work.owners
        add_terms(terms, rows, total)
        if is_large:
            mark(marks, rows, 1)
        else:
            sort_cells(by_row, rows, starts, owners, values)
    best, n_tried, n_drawn, reach = -1.0, 0, 0, 0
    while True:
        if n_tried < limits.n_columns and n_drawn < len(columns):
            drawn = n_drawn + (_random(state) * (len(columns) - n_drawn) >> BITS)
            column, columns[drawn] = columns[drawn], columns[n_drawn]
            columns[n_drawn], n_drawn = column, n_drawn + 1
            floor, ceiling = -(1 << 31), (1 << 31) - 1
        elif limits.sharpen and reach > 2:
            # Look more closely around the best cut. Neighbouring ranks are at least 2 apart.
            column, floor, ceiling, reach = node.feature, node.cut - reach, node.cut + reach, 0
        else:
            break
        first, stop = 0, len(rows)
        if not is_sparse:
            for i in range(stop):
                values[i] = dense[np.uintp(column), rows[i]]
        elif is_large:
            stop = marked_cells(by_column, column, marks, owners, values)
        else:
            first, stop = starts[column], starts[column + 1]
        if stop - first < limits.min_rows:
            continue
        n_zeros = len(rows) - (stop - first)
        low, high = _clip(values[first:stop], n_zeros, floor, ceiling)
        if low == high:
            continue
        n_tried += 1
        # More cuts than this would cost more than the stored cells do.
        n_cuts = min(limits.max_cuts, int(2 * np.sqrt(stop - first)) + 1)
        # Rows take turns among a bin's slots, since additions to one place wait for each other.
        n_slots = SLOTS if n_cuts <= SLOTS and stop - first > 8 * SLOTS * n_cuts else 1
        stride = n_slots * width
        # The cuts are evenly spaced from `low` to `high`, at a random offset.
        scale, offset = n_cuts / (high - low), (_random(state) + 0.5) / 2**BITS
        for at in range((n_cuts + 1) * stride):
            sums[at] = 0
        _fill(sums, terms, owners[first:stop], values[first:stop], low, scale, offset, n_slots)
        if n_zeros:
            zero_bin = int((min(max(0, low), high) - low) * scale + offset)
            add_zeros(sums, zero_bin * n_slots, (n_cuts + 1) * n_slots, total)
        score, cut, parent = _best_cut(sums, width, stride, n_cuts, limits)
        if score > TIE * best and cut >= 0:
            best, node.gain, node.feature = score, score - parent, column
            node.cut = low + int((cut + 1 - offset) / scale)
            reach = (high - low) // n_cuts + 1
    if is_sparse:
        mark(marks, rows, 0)
    return best >= 0


@part
def _fill(
    sums: Any,
    terms: Any,
    rows: Any,
    ranks: Any,
    low: int,
    scale: float,
    offset: float,
    n_slots: int,
) -> None:
    """Add each row's terms to a slot of its rank's bin."""
    width = terms.shape[1]
    for i in range(len(ranks)):
        own_bin = np.int32(np.int32(ranks[i] - low) * scale + offset)
        ranks[i] = (own_bin * n_slots + (i & n_slots - 1)) * width
    for lane in range(0, width, LANES):
        for i in range(len(ranks)):
            add_lanes(sums, ranks[i] + lane, terms, rows[i] * width + lane)


@part
def _random(state: Any) -> Any:
    """Return `BITS` random bits, from Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(64 - BITS))


@part
def _clip(values: Any, n_zeros: int, floor: int, ceiling: int) -> tuple[Any, Any]:
    """Bring the values within bounds, and return the least and greatest, the zeros included."""
    bottom, top = np.int32(floor), np.int32(ceiling)
    low = high = min(max(np.int32(0) if n_zeros else values[0], bottom), top)
    for i in range(len(values)):
        values[i] = value = min(max(values[i], bottom), top)
        low, high = min(low, value), max(high, value)
    return np.int64(low), np.int64(high)


@part
def _best_cut(
    sums: Any, width: int, stride: int, n_cuts: int, limits: Any
) -> tuple[float, int, float]:
    """Return the most that a cut explains of the squares, the bin below it, and what none does."""
    last = (n_cuts + 1) * stride - width
    for at in range(0, last, LANES):
        add_lanes(sums, at + width, sums, at)
    # Indices without a sign spare numba its test for counting from the end.
    end, best, chosen = np.uintp(last), -1.0, -1
    whole = 0.0
    for lane in range(2, 2 + limits.n_targets):
        whole += sums[end + np.uintp(lane)] ** 2
    for cut in range(n_cuts):
        upto = np.uintp((cut + 1) * stride - width)
        if min(sums[upto], sums[end] - sums[upto]) < limits.min_rows:
            continue
        left, right, own = 0.0, 0.0, np.uintp(2)
        while own < np.uintp(2 + limits.n_targets):
            below = sums[upto + own]
            left, right = left + below * below, right + (sums[end + own] - below) ** 2
            own += np.uintp(1)
        weight = sums[upto + np.uintp(1)]
        left_weight = weight + limits.penalty
        right_weight = sums[end + np.uintp(1)] - weight + limits.penalty
        score = left / left_weight + right / right_weight
        if (score > TIE * best) & (min(left_weight, right_weight) > 0):
            best, chosen = score, cut
    return best, chosen, whole / (sums[end + np.uintp(1)] + limits.penalty)


@part
def _partition(ranks: Ranks, rows: Any, work: Any, node: Any) -> Any:
    """Put the rows that go left first, note the nearest on each side, and count the former."""
    by_column, by_row = ranks
    column, cut, n_left, n_right = np.uintp(node.feature), node.cut, np.uintp(0), np.uintp(0)
    own, spare = work.values, work.spare
    below = above = ~np.uint64(0)
    if len(by_column.indptr):
        read_column(by_column, by_row, node.feature, rows, work.marks, own)
    else:
        dense = by_column.dense
        for i, row in enumerate(rows):
            own[i] = dense[column, row]
    for i, row in enumerate(rows):
        rank = own[i]
        rows[n_left] = spare[n_right] = row
        n_left, n_right = n_left + np.uintp(rank <= cut), n_right + np.uintp(rank > cut)
        # Without a sign, a distance on the wrong side is huge. The row rides in the low bits.
        below = min(below, np.uint64(cut - rank << BITS | row))
        above = min(above, np.uint64(rank - cut - 1 << BITS | row))
    for i in range(n_right):
        rows[n_left + i] = spare[i]
    node.below, node.above = np.uint32(below), np.uint32(above)
    return np.intp(n_left)
