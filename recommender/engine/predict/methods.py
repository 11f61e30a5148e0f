"""Every predictor, by its name on the command line."""

from functools import partial

from recommender.engine.predict import baselines, content, factors, hybrid, neighbours
from recommender.engine.predict.interface import Method
from recommender.engine.similar.similarity import MEASURES

METHODS: dict[str, Method] = {
    "random": baselines.fit_random,
    "global-average": baselines.fit_average,
    "baseline": baselines.fit_baseline,
    **{
        f"{side}-knn-{measure}": partial(
            neighbours.fit_knn, measure=measure, by_item=side == "item"
        )
        for side in ("user", "item")
        for measure in MEASURES
    },
    "slope-one": neighbours.fit_slope_one,
    "mf": partial(factors.fit_mf, biased=False),
    "biased-mf": partial(factors.fit_mf, biased=True),
    "factorwise-mf": factors.fit_factorwise,
    "svd": factors.fit_svd,
    "content": content.fit_content,
    "hybrid": hybrid.fit_hybrid,
}
