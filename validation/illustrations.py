"""The pictures of the README and the planning page: python -m validation.illustrations"""

from matplotlib.figure import Figure

import assocx as asx

from .output import write_figure

study = asx.simulate.example().study
index = asx.association_index(study)
figure = Figure((10, 3.6), layout="constrained")
network, duration = figure.subplots(1, 2)
asx.plot_network(index, network, color="clan").set(xlabel="", title="Who is with whom")
asx.lagged_association_rate(study).compare_models().best.plot(duration).set_title("For how long")
write_figure("example", figure)

figure = Figure((6.4, 3.6), layout="constrained")
society = {"n_individuals": 40, "n_groups": 8, "fidelity": 1.2}
asx.power.simulate([5, 10, 20, 30, 45, 60], 100, rng=1, **society).plot(figure.subplots())
write_figure("power", figure)
