#!/usr/bin/env python3
"""Draw docs/performance.svg from the tables of docs/performance.md. It needs matplotlib."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
from workloads import WORKLOADS

PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"
MACHINES = {"GPU": "#1b7837", "16 cores": "#2166ac", "2 cores": "#92c5de"}
PANELS = ["Training, against the fastest peer", "Batch prediction, against XGBoost"]


def ratios(machine: str, panel: int) -> dict[str, float]:
    """The first ratio of each workload in one of a section's tables."""
    section = PAGE.read_text().split(f"\n## {machine}\n")[1]
    rows = re.findall(r"^\| (\w+) \|.*?\*\*([\d.]+)\*\*", section.split("| Workload |")[1 + panel], re.MULTILINE)
    return {name: float(ratio) for name, ratio in reversed(rows)}


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kermes", "font.size": 9})
    names = [name for name, work in WORKLOADS.items() if work.times_training]
    figure, panels = plt.subplots(1, 2, figsize=(10, 3), layout="constrained")
    for panel, axes in enumerate(panels):
        for place, (machine, colour) in enumerate(MACHINES.items()):
            found = ratios(machine, panel)
            places = [i + 0.28 * (place - 1) for i in range(len(names))]
            bars = axes.bar(places, [found[name] for name in names], 0.28, color=colour, label=machine)
            axes.bar_label(bars, fmt="%.1f", fontsize=7)
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(title=PANELS[panel], ylabel="Times as fast", xticks=range(len(names)), xticklabels=names)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].legend(frameon=False)
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
