#!/usr/bin/env python3
"""Draw docs/performance.svg from the tables of docs/performance.md. It needs matplotlib."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
from workloads import WORKLOADS

PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"
MACHINES = {"GPU": "#1b7837", "16 cores": "#2166ac"}
PANELS = {"Training, against the fastest peer": "Kermes, s", "Batch prediction, against XGBoost": "Batch, ms"}
TICKS = [1, 2, 3, 5, 10, 20]


def ratios(machine: str, heading: str) -> dict[str, float]:
    """The first ratio of each workload in the table of a section that has this column."""
    section = PAGE.read_text().split(f"\n## {machine}\n")[1]
    table = section.split(f"| {heading} |")[1].split("\n\n")[0]
    rows = re.findall(r"^\| (\w+) \|.*?\*\*([\d.]+)\*\*", table, re.MULTILINE)
    return {name: float(ratio) for name, ratio in reversed(rows)}


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kermes", "font.size": 9})
    figure, panels = plt.subplots(1, 2, figsize=(10, 7), layout="constrained")
    for axes, (title, heading) in zip(panels, PANELS.items(), strict=True):
        found = {machine: ratios(machine, heading) for machine in MACHINES}
        names = [name for name in WORKLOADS if any(name in of_one for of_one in found.values())]
        for place, (machine, colour) in enumerate(MACHINES.items()):
            places = [names.index(name) + 0.4 * place - 0.2 for name in found[machine]]
            lengths = [ratio - 1 for ratio in found[machine].values()]
            bars = axes.barh(places, lengths, 0.4, left=1, color=colour, label=machine)
            axes.bar_label(bars, [f"{ratio:.1f}" for ratio in found[machine].values()], fontsize=7, padding=2)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(title=title, xlabel="Times as fast", xscale="log", yticks=range(len(names)), yticklabels=names)
        axes.set_xticks(TICKS, map(str, TICKS))
        axes.set(xlim=(0.5, None), ylim=(len(names) - 0.5, -0.5))
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].legend(frameon=False)
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
