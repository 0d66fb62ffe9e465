"""Makes co2.h5, a smooth model of supercritical carbon dioxide, which solver.f90 then calls."""

from CoolProp.CoolProp import PropsSI

import kermes


def pressure(density: float, temperature: float) -> float:
    return float(PropsSI("P", "Dmass", density, "T", temperature, "CO2"))


model = kermes.tabulate(
    pressure,
    low=[10, 310],
    high=[900, 600],
    tolerance=kermes.Tolerance(relative=1e-6),
    features=[kermes.Field("density", "kg/m^3"), kermes.Field("temperature", "K")],
    outputs=kermes.Field("pressure", "Pa"),
)
model.save("co2.h5")
print(f"co2.h5 took {model.calls} calls of CoolProp")
