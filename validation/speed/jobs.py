"""One timed call for every public function, written once for Python and R.

A job's code may use `study`, and the inputs below, which are made before the clock starts.
"""

import re

INPUTS = {
    "table": "asx.to_sightings(study)",
    "gbi": "asx.to_gbi(study)",
    "index": "asx.association_index(study)",
    "x": "asx.association_index(study).x",
    "d": "asx.association_index(study).d",
    "same": "asx.same_attribute(study, 'side')",
    "gap": "asx.attribute_difference(study, 'mass')",
    "rate": "asx.lagged_association_rate(study)",
    "test": "asx.preference_test(study, 19, classical=False, rng=1)",
    "later": "asx.load_study('later.nc')",
}
# Inputs that are read from the folder of a study, in Python and in R.
FILES = {
    "pairs": ("pd.read_csv('pairs.csv')", "read.csv('pairs.csv')"),
    "reads": ("pd.read_csv('reads.csv')", "read.csv('reads.csv')"),
    "dense": ("study.associated.values", "to_array(study)$associated"),
}

# Lazy results are asked for what a user reads first.
JOBS = {
    "read_sightings": "asx.read_sightings('sightings.csv')",
    "check_sightings": "asx.check_sightings('sightings.csv')",
    "from_sightings": "asx.from_sightings(table)",
    "from_gbi": "asx.from_gbi(gbi)",
    "from_dyads": "asx.from_dyads(pairs)",
    "from_detections": "asx.from_detections(reads, location='site', window=0.5)",
    "from_array": "asx.from_array(dense)",
    "read_matrix": "asx.read_matrix('matrix.csv')",
    "to_sightings": "asx.to_sightings(study)",
    "to_gbi": "asx.to_gbi(study)",
    "export_results": "asx.export_results(study, 'out.csv')",
    "save_study": "asx.save_study(study, 'out.nc')",
    "load_study": "asx.load_study('study.nc')",
    "subset_study": "asx.subset_study(study, min_sightings=2)",
    "set_period": "asx.set_period(study, 'group')",
    "concat_studies": "asx.concat_studies(study, later)",
    "describe_study": "asx.describe_study(study)",
    "association_index": "asx.association_index(study).params",
    "its pairs, with limits": "asx.association_index(study).to_frame(nonzero=True)",
    "its bootstrap (100)": "index.bootstrap(100, rng=1).to_frame(nonzero=True)",
    "its class means": "index.class_means('side').to_frame()",
    "social_differentiation": "asx.social_differentiation(study).params",
    "its intervals": "asx.social_differentiation(study).conf_int()",
    "social_differentiation_from_counts": "asx.social_differentiation_from_counts(x, d).params",
    "preference_test": "asx.preference_test(study, rng=1)",
    "its dyads": "test.dyads()",
    "gregariousness_test": "asx.gregariousness_test(study, rng=1)",
    "permuted_studies (10)": "list(asx.permuted_studies(study, 10, rng=1))",
    "lagged_association_rate": "asx.lagged_association_rate(study).to_frame()",
    "intermediate_association_rate": "asx.intermediate_association_rate(study).to_frame()",
    "lagged_identification_rate": "asx.lagged_identification_rate(study).to_frame()",
    "one model, with errors": "rate.fit('permanent + casual').conf_int()",
    "compare_models": "rate.compare_models().best.conf_int()",
    "plot_rates": "asx.plot_rates({'all': rate})",
    "network_measures": "asx.network_measures(index).to_frame()",
    "find_communities": "asx.find_communities(index, rng=1).to_frame()",
    "class_test": "asx.class_test(index, 'side', rng=1)",
    "trait_test": "asx.trait_test(index, 'mass', rng=1)",
    "same_attribute": "asx.same_attribute(study, 'side')",
    "attribute_difference": "asx.attribute_difference(study, 'mass')",
    "temporal_overlap": "asx.temporal_overlap(study)",
    "gregariousness_predictor": "asx.gregariousness_predictor(index)",
    "mantel_test (99)": "asx.mantel_test(index, gap, n_permutations=99, rng=1)",
    "mrqap (2 predictors, 99)": "asx.mrqap(index, {'a': same, 'b': gap}, n_permutations=99, rng=1)",
    "affiliation_index": "asx.affiliation_index(index).params",
    "hierarchical_clustering": "asx.hierarchical_clustering(index).cophenetic_correlation",
    "spanning_tree": "asx.spanning_tree(index).to_frame()",
    "ordination": "asx.ordination(index).coordinates",
    "plot_network": "asx.plot_network(index)",
    "plot_heatmap": "asx.plot_heatmap(index)",
    "to_networkx": "asx.to_networkx(index)",
    "write_graphml": "asx.write_graphml(index, 'out.graphml')",
    "power.plan": "asx.power.plan(study).to_frame()",
    "write_report": "asx.write_report(study, 'out.html', rng=1)",
}
WITHOUT_STUDY = {
    "simulate.example": "asx.simulate.example()",
    "simulate.whitehead_1995": "asx.simulate.whitehead_1995('e', rng=1)",
    "simulate.fission_fusion (a million sightings)": (
        "asx.simulate.fission_fusion(10000, 2000, 1000, group_detection=0.1, rng=1)"
    ),
    "power.simulate (100 studies)": "asx.power.simulate(40, 100, fidelity=1, rng=1)",
    "power.index_error": "asx.power.index_error(0.5, 20)",
    "power.observations_for_error": "asx.power.observations_for_error(0.5, 0.1)",
    "power.associations_per_dyad": "asx.power.associations_per_dyad(0.5)",
    "power.expected_correlation": "asx.power.expected_correlation(0.5, 7)",
    "power.associations_per_individual": "asx.power.associations_per_individual(0.5)",
    "power.detectable_differentiation": "asx.power.detectable_differentiation(20)",
}
COMMANDS = {
    "assocx check": "check sightings.csv",
    "assocx convert": "convert sightings.csv --out out.nc",
    "assocx plan": "plan sightings.csv",
    "assocx report": "report sightings.csv --out out.html",
}


def setup_of(code: str, language: str) -> list[str]:
    """The statements that make the inputs which `code` names."""
    names = set(re.findall(r"(?<![\w.'])[a-z]+(?![\w=(])", code))
    lines = [f"{name} = {INPUTS[name]}" for name in INPUTS if name in names]
    lines = [in_r(line) for line in lines] if language == "R" else lines
    return lines + [f"{name} = {FILES[name][language == 'R']}" for name in FILES if name in names]


def in_r(code: str) -> str:
    """R has the same names; methods are functions of the result, and fields follow `$`."""
    code = re.sub(r"asx\.(power|simulate)\.", r"\1_", code).replace("asx.", "")
    code = re.sub(r"^list\((.*)\)$", r"\1", code)
    code = re.sub(r"\{(.*)\}", lambda m: f"list({m[1].replace(':', ' =')})", code)
    code = code.replace(".fit(", ".fit_decay(").replace("True", "TRUE").replace("False", "FALSE")
    code = re.sub(r"\)\.(\w+)\b(?!\()", r") |> _$\1", code)
    return re.sub(r"\.(\w+)\(", r" |> \1(", code)
