"""The results of compare.py as Markdown. A ratio is the peer's time over Kermes's."""

from measuring import Result

TITLES = {
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "lightgbm_quantized": "LightGBM, quantized",
    "falcata": "Falcata",
    "tl2cgen": "TL2cgen",
    "lleaves": "lleaves",
    "nvforest": "nvForest",
}


def markdown(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---" if title in ("Workload", "Peer") else "--:" for title in header]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def compared(ours: float, theirs: float) -> list[str]:
    return [three_digits(ours), three_digits(theirs), f"**{theirs / ours:.2f}**"]


def training(results: list[Result]) -> str:
    """Against the fastest peer whose loss is within the tolerance of XGBoost's."""
    rows = []
    for result in results:
        name, ours, peers = result["workload"], result["kermes"], result["peers"]
        if not ours:
            continue
        xgboost = peers["xgboost"]
        limit = xgboost["loss"] * (1.02 if name == "rank" else 1.01)
        good = [peer for peer, figures in peers.items() if "train_s" in figures and figures["loss"] <= limit]
        if name == "linear" and "lightgbm" in peers:
            good = ["lightgbm"]  # XGBoost's leaves are constant
        best = min(good, key=lambda peer: peers[peer]["train_s"])
        times = compared(ours["train_s"], peers[best]["train_s"])
        memory = [f"{figures['peak_bytes'] / 2**20:.0f}" for figures in (ours, xgboost)]
        rows.append([name, TITLES[best], *times, f"{ours['loss'] / xgboost['loss']:.4f}", *memory])
    header = ["Workload", "Peer", "Kermes, s", "Peer, s", "Ratio", "Loss / XGBoost's", "Kermes, MiB", "XGBoost, MiB"]
    return markdown(header, rows)


def rounds(results: list[Result]) -> str:
    """A round without binning."""
    rows = []
    for result in results:
        ours = result["kermes"]
        for peer, theirs in result["peers"].items():
            if "round_s" in theirs:
                times = compared(1e3 * ours["round_s"], 1e3 * theirs["round_s"])
                rows.append([result["workload"], TITLES[peer], *times, f"{ours['loss'] / theirs['loss']:.4f}"])
    return markdown(["Workload", "Peer", "A round, ms", "Peer, ms", "Ratio", "Loss / peer's"], rows) if rows else ""


def prediction(results: list[Result], device: str) -> str:
    header = ["Workload", "Peer", "Batch, ms", "Peer, ms", "Ratio", "In a kernel, ms", "Ratio"]
    if device == "cpu":
        header += ["One row, µs", "Peer, µs", "Ratio"]
    rows = []
    for result in results:
        for peer, theirs in result["peers"].items():
            if "predict_s" not in theirs:
                continue
            ours, their_ms = theirs["kermes"], 1e3 * theirs["predict_s"]
            cells = [result["workload"], TITLES[peer], *compared(1e3 * ours["predict_s"], their_ms)]
            if "in_kernel_s" in ours:
                cells += compared(1e3 * ours["in_kernel_s"], their_ms)[::2]
            if "row_us" in theirs:
                cells += compared(theirs["kermes_row_us"], theirs["row_us"])
            rows.append(cells + [""] * (len(header) - len(cells)))
    return markdown(header, rows)
