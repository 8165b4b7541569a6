"""The dominator tree, for checking that a definition dominates its uses."""

from collections import defaultdict
from collections.abc import Mapping, Sequence


class Dominance:
    """For structured control flow, in which a back edge never changes the answer, so one sweep finds it."""

    def __init__(self, successors: Mapping[int, Sequence[int]], entry: int) -> None:
        order = _reverse_postorder(successors, entry)
        rank = {label: at for at, label in enumerate(order)}
        parents: dict[int, int] = {}
        for source in order:
            for label in successors.get(source, ()):
                if rank[label] > rank[source]:
                    a, b = source, parents.get(label, source)
                    while a != b:
                        a, b = (parents[a], b) if rank[a] > rank[b] else (a, parents[b])
                    parents[label] = a

        # Number the tree so that all that a block dominates lies in one range.
        sizes = dict.fromkeys(order, 1)
        for label in order[:0:-1]:
            sizes[parents[label]] += sizes[label]
        self._ranges = {entry: range(sizes[entry])}
        taken: dict[int, int] = defaultdict(lambda: 1)
        for label in order[1:]:
            parent = parents[label]
            start = self._ranges[parent].start + taken[parent]
            self._ranges[label] = range(start, start + sizes[label])
            taken[parent] += sizes[label]

    def holds(self, above: int, below: int) -> bool:
        return self._ranges[below].start in self._ranges[above]


def _reverse_postorder(successors: Mapping[int, Sequence[int]], entry: int) -> list[int]:
    finished, seen, stack = [], {entry}, [(entry, iter(successors[entry]))]
    while stack:
        label = next((label for label in stack[-1][1] if label not in seen), None)
        if label is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(label)
            stack.append((label, iter(successors.get(label, ()))))
    return finished[::-1]
