"""Studies as plain Python, to compare with what was typed."""

import pandas as pd

from assocx.study import group_attributes_of, notes_of, sightings_of


def groups_of(study):
    """Sorted (time, members); the time is text, a number or None."""
    sightings = sightings_of(study)
    times = group_attributes_of(study).get("time")
    found = []
    for group in range(sightings.n_groups):
        members = sorted(sightings.ids[sightings.individual[sightings.group == group]])
        time = None if times is None else times[group]
        if isinstance(time, pd.Timestamp):
            time = str(time).removesuffix(":00").removesuffix(" 00:00")
        found.append((time, members))
    return sorted(found)


def members_of(study):
    return sorted(members for _, members in groups_of(study))


def counts(study, a, b):
    """Periods together, with a seen, with b seen, and with either seen."""
    seen_a, seen_b = (study["seen"].sel(individual=one).values for one in (a, b))
    together = study["associated"].sel(individual=a, associate=b).values
    return together.sum(), seen_a.sum(), seen_b.sum(), (seen_a | seen_b).sum()


def ratio(study, a="Ada", b="Bo"):
    together, _, _, either = counts(study, a, b)
    return together / either


def note(study, kind):
    (found,) = [note for note in notes_of(study) if note.kind == kind]
    return found
