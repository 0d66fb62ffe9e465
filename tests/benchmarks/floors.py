"""The least time that a GPU needs for a workload, from bytes, launches and steps. docs/performance.md explains it."""

from dataclasses import dataclass

from measuring import Result
from tables import markdown, three_digits
from workloads import SIX, Workload

LAUNCH_S = 1.5e-6
WARP, CYCLES_A_STEP = 32, 3


@dataclass
class Gpu:
    terabytes_a_second: float
    processors: float
    gigahertz: float

    def seconds_to_move(self, size: float) -> float:
        return size / (1e12 * self.terabytes_a_second)


def training_floor(work: Workload, gpu: Gpu) -> float:
    depth, cells = work.params["max_depth"], work.rows * work.features
    bins = cells * (1 + (depth - 1) / 4)
    histograms = 3 * 2 ** (depth - 1) * work.features * 256 * 16 * work.outputs
    trees = work.params.get("num_class", 1)
    one_round = gpu.seconds_to_move(trees * (bins + 9 * work.rows * depth) + histograms) + (6 * depth + 9) * LAUNCH_S
    return gpu.seconds_to_move(4 * cells) + work.rounds * one_round


def prediction_floor(work: Workload, gpu: Gpu) -> float:
    steps = work.rows * work.rounds * work.params.get("num_class", 1) * work.params["max_depth"]
    walking = steps / WARP * CYCLES_A_STEP / (gpu.processors * 1e9 * gpu.gigahertz)
    return max(walking, gpu.seconds_to_move(4 * work.rows * work.features))


def table(results: list[Result], gpu: Gpu) -> str:
    rows = []
    for result in results:
        if result["workload"] not in SIX:
            continue
        work, predictor = SIX[result["workload"]], result["peers"]["xgboost"]["kermes"]
        training, prediction = training_floor(work, gpu), prediction_floor(work, gpu)
        cells = [result["workload"], three_digits(training), f"{result['kermes']['train_s'] / training:.1f}"]
        cells += [three_digits(1e3 * prediction)]
        rows.append(cells + [f"{predictor[key] / prediction:.1f}" for key in ("predict_s", "in_kernel_s")])
    header = ["Workload", "Training floor, s", "Kermes / floor", "Prediction floor, ms", "Batch / floor"]
    return markdown([*header, "In a kernel / floor"], rows)
