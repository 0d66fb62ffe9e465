"""Records XGBoost's intercepts, gradients and metrics on small synthetic rows: python record_xgboost.py."""

import json
from pathlib import Path

import numpy as np
import xgboost as xgb

rng = np.random.default_rng(5)
N = 20


def line(key, values):
    return f"{key} " + " ".join(str(v) for v in np.asarray(values).ravel(order="F"))


class Rows:
    def __init__(self, labels, outputs=1, weighted=True, groups=None, centre=0.0, ties=True):
        self.labels = np.float32(labels).round(2).reshape(len(labels), -1)
        self.margins = np.float32(centre + rng.uniform(-0.9, 0.9, (len(labels), outputs))).round(1 if ties else 3)
        self.groups = groups
        self.weights = np.float32(rng.integers(1, 9, len(groups or labels)) / 4) if weighted else None

    def matrix(self, objective, with_margins=True):
        data = xgb.DMatrix(np.arange(len(self.labels))[:, None], group=self.groups, weight=self.weights)
        if objective == "survival:aft":
            data.set_info(label_lower_bound=self.labels[:, 0], label_upper_bound=self.labels[:, 1])
        else:
            data.set_label(self.labels)
        if with_margins:
            data.set_base_margin(self.margins)
        return data

    def lines(self):
        yield line("columns", [self.labels.shape[1], self.margins.shape[1]])
        yield line("labels", self.labels)
        yield line("margins", self.margins)
        if self.weights is not None:
            yield line("weights", np.repeat(self.weights, self.groups or 1))
        if self.groups:
            yield line("groups", np.cumsum([0, *self.groups]))


def gradients(rows, parameters, rounds):
    """XGBoost shows no gradients, so give each row a leaf of its own and read the sums that `refresh` puts there."""
    data = rows.matrix(parameters["objective"])
    outputs = rows.margins.shape[1]
    distinct = np.broadcast_to(np.arange(len(rows.labels))[:, None], rows.margins.shape).astype(float)
    settings = parameters | {
        "eta": 0,
        "lambda": 0,
        "min_child_weight": 0,
        "max_depth": 0,
        "base_score": [0.5] * outputs,
    }
    booster = xgb.Booster(settings | {"max_delta_step": 0}, [data])
    for i in range(rounds):
        booster.boost(data, i, grad=distinct, hess=np.ones_like(distinct))
    damping = 64  # keeps leaves inside max_delta_step
    refresh = {"process_type": "update", "updater": "refresh", "lambda": damping}
    booster = xgb.train(settings | refresh, data, rounds, xgb_model=booster)
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    leaves = booster.predict(data, pred_leaf=True).astype(int).reshape(len(rows.labels), -1)
    for i in range(rounds):
        parts = []
        for t in range(i * outputs, (i + 1) * outputs):
            assert len(set(leaves[:, t])) == len(leaves)
            h = np.array(trees[t]["sum_hessian"])[leaves[:, t]]
            parts.append(np.c_[-np.array(trees[t]["base_weights"])[leaves[:, t]] * (h + damping), h].ravel())
        yield line("gradients", [f"{v:.6g}" for v in np.concatenate(parts)])


def case(rows, objective, metrics="", rounds=1, **more):
    parameters = {"objective": objective} | more
    yield "case " + " ".join(f"{key}={value}".replace(" ", "") for key, value in parameters.items())
    yield from rows.lines()
    plain = rows.matrix(objective, with_margins=False)
    yield line("intercepts", xgb.train(parameters | {"eta": 0}, plain, 1).predict(plain, output_margin=True)[0])
    yield from gradients(rows, parameters, rounds)
    data = rows.matrix(objective)
    for metric in [None, *metrics.split()]:
        booster = xgb.Booster(parameters | {"eta": 0} | ({"eval_metric": metric} if metric else {}), [data])
        booster.update(data, 0)  # not xgb.train, whose result has lost the metrics' settings
        name, value = booster.eval(data, "set").split("set-")[1].split(":")
        yield f"{'metric' if metric else 'default_metric'} {name} {float(value):.8g}"


def row_cases():
    real, positive, binary = rng.normal(size=N), rng.uniform(0.1, 3, N), rng.integers(0, 2, N)
    yield case(Rows(real), "reg:squarederror", "mae mape")
    yield case(Rows(rng.normal(size=(N, 2)), 2), "reg:squarederror", "mae")
    yield case(Rows(positive), "reg:squaredlogerror")
    yield case(Rows(real), "reg:pseudohubererror", huber_slope=0.7)
    yield case(Rows(rng.normal(size=(N, 2)), 2), "reg:absoluteerror")
    for weighted in (False, True):
        yield case(Rows(real, 3, weighted), "reg:quantileerror", quantile_alpha=[0.02, 0.5, 0.8])
    yield case(Rows(real, 2), "reg:expectileerror", expectile_alpha=[0.2, 0.9])
    yield case(Rows(rng.uniform(size=N)), "reg:logistic", "logloss auc aucpr")
    yield case(Rows(positive), "reg:gamma", "gamma-nloglik")
    yield case(Rows(positive * binary), "reg:tweedie", "tweedie-nloglik@1.7", tweedie_variance_power=1.3)
    yield case(Rows(rng.poisson(3, N)), "count:poisson")
    yield case(Rows(binary), "binary:logistic", "error error@0.6 auc aucpr")
    yield case(Rows(binary, ties=False), "binary:logistic", "ams@0 ams@0.25", scale_pos_weight=3)
    yield case(Rows(rng.integers(0, 2, (N, 2)), 2), "binary:logistic", "auc aucpr")
    yield case(Rows(binary, centre=0.5), "binary:hinge")
    for objective in ("multi:softprob", "multi:softmax"):
        yield case(Rows(np.arange(N) % 3, 3, ties=False), objective, "merror auc aucpr", num_class=3)


def survival_cases():
    lower = rng.uniform(0.2, 3, N) * (np.arange(N) % 4 != 0)
    upper = lower + np.tile([1, 0, np.inf, 0.8], N // 4)
    for noise in ("normal", "logistic", "extreme"):
        rows = Rows(np.c_[lower, upper])
        settings = {"aft_loss_distribution": noise, "aft_loss_distribution_scale": 0.8}
        # Only when it is named does XGBoost's aft-nloglik use the settings. The later value is the one that counts.
        yield case(rows, "survival:aft", "aft-nloglik interval-regression-accuracy", **settings)
    yield case(Rows(rng.integers(1, 9, N) * rng.choice([1, 1, -1], N)), "survival:cox")


def ranking_cases():
    groups = [37, 1, 2, 6]
    graded, binary = rng.integers(0, 4, sum(groups)), rng.integers(0, 2, sum(groups))
    graded[37] = 1  # XGBoost does not weigh a query with nothing relevant
    few = {"lambdarank_num_pair_per_sample": 5}
    yield case(Rows(graded, groups=groups), "rank:ndcg", "ndcg ndcg@3")
    yield case(Rows(graded, groups=groups), "rank:ndcg", ndcg_exp_gain="false", lambdarank_normalization="false", **few)
    yield case(Rows(graded, groups=groups), "rank:pairwise", lambdarank_score_normalization="false", **few)
    yield case(Rows(binary, groups=groups), "rank:map", "map map@3- pre pre@4")
    yield case(Rows(graded, groups=groups), "rank:ndcg", rounds=3, lambdarank_unbiased="true", **few)
    yield case(Rows(np.arange(N) % 2 * (np.arange(N) < 12), 1, False, [12, 8]), "rank:map", "ndcg ndcg- map-", **few)
    yield case(Rows(np.arange(N) % 3 == 0, groups=[12, 8]), "rank:pairwise", "aucpr")
    yield case(Rows(rng.permutation(N), groups=[11, 2, 7]), "rank:pairwise", "auc")


if __name__ == "__main__":
    lines = [text for cases in (row_cases(), survival_cases(), ranking_cases()) for each in cases for text in each]
    header = f"# Written by record_xgboost.py with XGBoost {xgb.__version__}"
    Path(__file__).with_name("xgboost_losses.txt").write_text("\n".join([header, *lines, ""]))
