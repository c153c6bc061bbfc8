"""The rates' definitions as loops over sets. Groups are those of `tests.support.study_of`."""

from collections import defaultdict
from itertools import combinations

import numpy as np


class Reference:
    def __init__(self, groups, rows, columns, cap=None):
        self.rows, self.columns = set(rows), set(columns)
        self.seen, self.associates = defaultdict(set), defaultdict(set)
        self.weight = defaultdict(float)
        for group in groups:
            time, members, keys = group[0], set(group[1]), set(group[-1]) & self.rows
            self.seen[time] |= members
            for animal in members:
                self.associates[animal, time] |= (members & self.columns) - {animal}
            for animal in keys:
                drawn = min(1, cap / len(keys)) if cap else 1
                self.weight[animal, time] = 1 - (1 - self.weight[animal, time]) * (1 - drawn)
        self.times = sorted(self.seen)

    def lagged(self, standardized=False):
        """By lag: repeats, potential, associates seen again, and repeats by chance."""
        sums = defaultdict(lambda: np.zeros(4))
        for key in self.rows:
            for early, late in combinations(self.times, 2):
                before, after = self.associates[key, early], self.associates[key, late]
                potential = len(before) * (len(after) if standardized else 1)
                others = (self.seen[late] & self.columns) - {key}
                again = len(before & others) if potential else 0
                chance = again * len(after) / max(len(others), 1)
                weight = self.weight[key, early] * self.weight[key, late]
                sums[late - early] += weight * np.array(
                    [len(before & after), potential, again, chance]
                )
        return _with_data(sums)

    def intermediate(self, standardized=False):
        sums = defaultdict(lambda: np.zeros(2))
        for key in self.rows:
            for other in self.columns:
                met = [time for time in self.times if other in self.associates[key, time]]
                for time in self.times:
                    if met and met[0] < time < met[-1]:
                        size = len(self.associates[key, time]) if standardized else 1
                        lag = min(time - met[0], met[-1] - time)
                        sums[lag] += self.weight[key, time] * np.array([time in met, size])
        return _with_data(sums)

    def identification(self, left_out=frozenset()):
        sums = defaultdict(lambda: np.zeros(2))
        for early, late in combinations(self.times, 2):
            before, after = ((self.seen[time] & self.rows) - left_out for time in (early, late))
            sums[late - early] += len(before & after), len(before) * len(after)
        return _with_data(sums)


def _with_data(sums):
    return {lag: sums[lag] for lag in sorted(sums) if sums[lag][1] > 0}
