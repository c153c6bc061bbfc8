"""Cross-validate every real data set: `python -m validation.peers.real_data [FOLDER]`."""

import os
import sys
import warnings
from pathlib import Path

import pandas as pd

import assocx as asx
from r_bridge import cross_validate
from r_bridge.crosscheck.verdicts import AGREES, DISAGREES, KNOWN, NOT_COMPARED, NOT_INSTALLED
from validation.output import write_table

GBI = {"layout": "gbi"}
FEEDERS = {"layout": "detections", "time": "Time", "window": 60, "period": 86_400}
DATA = {
    "roosting birds": ("roosting-birds/sightings.csv", {}),
    "hyenas": ("hyenas/sightings.csv", {}),
    "bottlenose whales": ("bottlenose-whales/whale_by_day.csv", {"layout": "individual_by_period"}),
    "SOCPROG example": ("socprog-example/group_by_individual.csv", GBI),
    "Hector's dolphins": ("hectors-dolphins/group_by_individual.csv", GBI),
    "blacktip sharks": ("blacktip-sharks/group_by_individual.csv", GBI),
    "Wytham flocks": (
        "wytham-birds/group_by_individual.csv",
        GBI | {"time": "seconds", "period": "group"},
    ),
    "Wytham feeder reads": ("wytham-birds/feeder_reads.csv", FEEDERS),
}
SECONDS = 5


def main(folder: Path) -> None:
    warnings.simplefilter("ignore", asx.DataWarning)
    tables = {
        name: cross_validate(asx.read_sightings(folder / file, **options), seconds=SECONDS)
        for name, (file, options) in DATA.items()
    }
    rows = pd.concat(tables, names=["data", None]).reset_index(0)
    compared = rows[rows["n_values"] > 0]
    verdicts = [AGREES, KNOWN, DISAGREES, NOT_COMPARED]
    tally = pd.crosstab(rows["data"], rows["verdict"]).reindex(DATA, columns=verdicts, fill_value=0)
    tally["on part of the data"] = (
        compared["scope"].str.startswith("part").groupby(compared["data"]).sum()
    )
    versions = rows.drop_duplicates("package").itertuples()
    write_table("peers", tally, ", ".join(f"{v.package} {v.version}" for v in versions) + ".")

    gap = compared["difference"].abs()
    by_quantity = compared.assign(gap=gap, share=gap / compared["tolerance"]).groupby(
        ["quantity", "package"], sort=False
    )
    summary = pd.DataFrame(
        {
            "data sets": by_quantity.size(),
            "values": by_quantity["n_values"].sum(),
            "largest difference": by_quantity["gap"].max().map("{:.1g}".format),
            "verdict": by_quantity["verdict"].agg(lambda found: max(found, key=verdicts.index)),
        }
    )
    write_table("peers-quantities", summary)
    left = rows[rows["verdict"] == NOT_COMPARED].groupby("reason", sort=False)
    write_table("peers-not-compared", left["data"].agg(lambda x: ", ".join(x.unique())).to_frame())

    failed = rows["verdict"].isin([DISAGREES, NOT_INSTALLED]) | rows["reason"].str.contains(
        "stopped"
    )
    if failed.any():
        sys.exit(rows[failed].to_string())


if __name__ == "__main__":
    shared = os.environ.get("ASSOCX_SHARED", Path(__file__).parents[3] / "shared")
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(shared) / "data")
