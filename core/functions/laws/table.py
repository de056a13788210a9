"""The named laws, by group. A new one is one entry."""

from dataclasses import replace
from typing import Literal

from core.functions.laws.law import Law
from core.functions.laws.ranges import (
    ABOVE,
    AMOUNT,
    BELOW,
    CENTRE,
    CUSP,
    DISTANCE,
    EDGE,
    EXPONENT,
    FREQUENCY,
    GROWTH,
    INSIDE,
    PHASE,
    PLACE,
    RATE,
    SHAPE,
    STEEPNESS,
    TIME,
    WIDTH,
    activation,
    number,
)

_PER_AMOUNT = AMOUNT.reciprocal()
_DOSE = {"EC50": AMOUNT, "h": SHAPE}


def _seen(place: str, width: str = "0") -> tuple[str, str]:
    """The data must reach past a feature on both sides."""
    return f"{place} - 0.7*{width} - least", f"greatest - 0.7*{width} - {place}"


def _of(kind: Literal["time", "amount", "other"], *laws: Law) -> tuple[Law, ...]:
    return tuple(replace(law, input=law.input or kind) for law in laws)


# Each entry: name, formula, ranges, derived quantities, what must be positive, the constant.
# fmt: off
GROUPS: dict[str, tuple[Law, ...]] = {
    "Decay": _of(
        "time",
        Law("Exponential decay", "a*exp(-t/tau)", {"tau": TIME},
            ("half_life = ln(2)*tau",), ("a",), "usual", common=True,
            also_called="radioactive cooling discharge first-order relaxation"),
        Law("Double exponential decay", "a1*exp(-t/tau1) + a2*exp(-t/tau2)",
            {"tau1": TIME, "tau2": TIME}, ("half_life1 = ln(2)*tau1", "half_life2 = ln(2)*tau2"),
            ("a1*a2", "tau2 - tau1"), "usual", common=True),
        Law("Stretched exponential", "a*exp(-(x/tau)^beta)", {"tau": AMOUNT, "beta": SHAPE},
            ("half_life = tau*ln(2)^(1/beta)",), ("a",)),
        Law("Second-order decay", "a/(1 + k*x)", {"k": _PER_AMOUNT}, ("half_life = 1/k",), ("a",)),
    ),
    "Growth": _of(
        "time",
        Law("Exponential growth", "a*exp(k*t)", {"k": GROWTH},
            ("doubling_time = ln(2)/k",), (), "usual", common=True),
        Law("Growth to a plateau", "a*(1 - exp(-t/tau))", {"tau": TIME},
            ("half_time = ln(2)*tau",), ("a",), "usual", common=True,
            also_called="association charging warming"),
        Law("Logistic", "a/(1 + exp(-k*(x - x0)))", {"k": STEEPNESS, "x0": PLACE},
            ("steepest_slope = a*k/4",), common=True,
            also_called="sigmoid Boltzmann Fermi S-curve"),
        Law("Gompertz", "a*exp(-exp(-k*(x - x0)))", {"k": STEEPNESS, "x0": PLACE},
            ("steepest_slope = a*k/exp(1)", "lag = x0 - 1/k"), ("a",)),
        Law("Richards", "a/(1 + nu*exp(-k*(x - x0)))^(1/nu)",
            {"nu": number(0.1, 10), "k": STEEPNESS, "x0": PLACE}, (), ("a",), "never"),
        Law("Weibull growth", "a*(1 - exp(-(x/scale)^shape))", {"scale": AMOUNT, "shape": SHAPE},
            ("median = scale*ln(2)^(1/shape)",), ("a",)),
        Law("Chapman–Richards", "a*(1 - exp(-k*x))^p", {"k": _PER_AMOUNT, "p": SHAPE},
            (), ("a",), "never"),
        Law("Error function", "a*erf((x - x0)/w)", {"x0": PLACE, "w": EDGE},
            ("sd = w/sqrt(2)",), (), "usual"),
    ),
    "Saturation and binding": _of(
        "amount",
        Law("Michaelis–Menten", "Vmax*x/(Km + x)", {"Km": AMOUNT}, (), ("Vmax",), common=True,
            also_called="Langmuir Monod enzyme hyperbola one-site"),
        Law("Hill", "Vmax*(x/K)^n/(1 + (x/K)^n)", {"K": AMOUNT, "n": SHAPE},
            (), ("Vmax",), "never", common=True),
        Law("Substrate inhibition", "Vmax*x/(Km + x + x^2/Ki)", {"Km": AMOUNT, "Ki": AMOUNT},
            ("optimum = sqrt(Km*Ki)",), ("Vmax", "greatest^2 - Km*Ki"), "never"),
        Law("Binding with a nonspecific part", "Bmax*x/(Kd + x) + ns*x", {"Kd": AMOUNT},
            (), ("Bmax", "ns"), "never"),
        Law("Two-site binding", "B1*x/(K1 + x) + B2*x/(K2 + x)", {"K1": AMOUNT, "K2": AMOUNT},
            (), ("B1", "B2", "K2 - K1"), "never"),
        Law("Hyperbolic tangent", "a*tanh(x/x0)", {"x0": EDGE}, constant="never"),
        Law("Langevin", "a*(1/tanh(x/x0) - x0/x)", {"x0": EDGE}, (), ("a",), "never"),
    ),
    "Dose–response": _of(
        "amount",
        Law("Dose–response", "bottom + (top - bottom)/(1 + (x/EC50)^h)", _DOSE,
            (), ("top - bottom",), "never", common=True,
            also_called="4PL IC50 inhibition sigmoid log-logistic"),
        Law("Dose–response to zero", "top/(1 + (x/EC50)^h)", _DOSE,
            (), ("top",), "never"),
        Law("Rising dose–response", "top + (bottom - top)/(1 + (x/EC50)^h)", _DOSE,
            (), ("top - bottom",), "never", common=True,
            also_called="4PL ELISA agonist sigmoid"),
        Law("Asymmetric dose–response", "end + (start - end)/(1 + (x/mid)^h)^s",
            {"mid": AMOUNT, "h": SHAPE, "s": number(0.1, 10)},
            ("EC50 = mid*(2^(1/s) - 1)^(1/h)",), (), "never",
            also_called="5PL"),
        Law("Hormesis", "bottom + (top - bottom + f*x)/(1 + (x/mid)^h)",
            {"mid": AMOUNT, "h": number(1.1, 10)}, (), ("top - bottom", "f"), "never"),
    ),
    "Powers": (
        Law("Power law", "a*x^b", {"b": EXPONENT}, common=True,
            also_called="allometry Freundlich scaling"),
        Law("Power law with a cutoff", "a*x^b*exp(-x/xc)", {"b": EXPONENT, "xc": AMOUNT},
            (), ("a",), "never"),
        Law("Logarithm", "a*log(x)", constant="always"),
        Law("Reciprocal", "a/x", constant="usual", input="other"),
        Law("Curie–Weiss", "C/(x - theta)", {"theta": BELOW}, (), ("C", "theta")),
        Law("Critical power law", "a*(xc - x)^beta", {"xc": ABOVE, "beta": number(-3, 3)},
            (), ("a",), "never"),
    ),
    "Kinetics": _of(
        "other",
        Law("Arrhenius", "A*exp(-Ea/(8.314462618*t))", {"Ea": activation(8.314462618)},
            (), ("A",), "never", in_kelvin=True, units={"Ea": "J/mol"}),
        Law("Titration", "a*asinh((x - endpoint)/w)", {"endpoint": INSIDE, "w": CUSP},
            constant="always", also_called="pH acid base equivalence"),
        Law("Antoine", "A*exp(-B/(x - T0))", {"B": DISTANCE, "T0": BELOW}, (), ("A",), "never"),
        Law("Vogel–Fulcher", "A*exp(B/(x - T0))", {"B": DISTANCE, "T0": BELOW},
            (), ("A",), "never"),
        Law("Absorption and elimination", "a*(exp(-ke*x) - exp(-ka*x))",
            {"ke": _PER_AMOUNT, "ka": _PER_AMOUNT},
            ("t_max = ln(ka/ke)/(ka - ke)", "half_life = ln(2)/ke", "area = a*(1/ke - 1/ka)"),
            ("a", "ka - ke", "greatest - ln(ka/ke)/(ka - ke)"), common=True, input="time",
            also_called="Bateman pharmacokinetics"),
        Law("Butler–Volmer", "j0*(exp(ka*x) - exp(-kc*x))", {"ka": RATE, "kc": RATE},
            ("alpha = ka/(ka + kc)",), ("j0", "-least"), "never"),
    ),
    "Peaks": (
        Law("Gaussian peak", "a*gauss(x, mu, sigma)", {"mu": INSIDE, "sigma": WIDTH},
            ("FWHM = sqrt(8*ln(2))*sigma", "area = sqrt(2*pi)*a*sigma"),
            _seen("mu", "sigma"), "always", common=True),
        Law("Lorentzian peak", "a*lorentz(x, mu, gamma)", {"mu": INSIDE, "gamma": WIDTH},
            ("FWHM = 2*gamma", "area = pi*a*gamma"),
            _seen("mu", "gamma"), "always", common=True),
        Law("Voigt peak", "a*voigt(x, mu, gamma, eta)",
            {"mu": INSIDE, "gamma": WIDTH, "eta": number(0, 1)},
            ("FWHM = 2*gamma", "area = a*gamma*(eta*pi + (1 - eta)*sqrt(pi/ln(2)))"),
            _seen("mu", "gamma"), "always"),
        Law("Log-normal peak", "a*exp(-log(x/mode)^2/(2*s^2))",
            {"mode": CENTRE, "s": number(0.05, 4)},
            ("area = sqrt(2*pi)*a*s*mode*exp(s^2/2)",), ("a", *_seen("mode"))),
        Law("Single-slit diffraction", "a*(sin(pi*(x - x0)/w)/(pi*(x - x0)/w))^2",
            {"x0": INSIDE, "w": WIDTH}, (), ("a", "greatest - least - 2*w"), input="other"),
    ),
    "Waves and resonances": (
        Law("Sine wave", "a*sin(2*pi*f*t + phi)", {"f": FREQUENCY, "phi": PHASE},
            ("period = 1/f",), ("a",), "usual", common=True),
        Law("Damped sine", "a*exp(-t/tau)*sin(2*pi*f*t + phi)",
            {"tau": TIME, "f": FREQUENCY, "phi": PHASE},
            ("period = 1/f", "Q = pi*f*tau"), ("a", "f*tau - 0.3"), "usual", common=True),
        Law("Driven oscillator", "a/sqrt((x0^2 - x^2)^2 + (gamma*x)^2)",
            {"x0": CENTRE, "gamma": WIDTH}, ("Q = x0/gamma",),
            ("a", "x0 - gamma", *_seen("x0")), "never", input="other"),
        Law("Low-pass filter", "a/sqrt(1 + (x/fc)^2)", {"fc": AMOUNT},
            (), ("a",), "never", input="other"),
        Law("Fano resonance", "a*(q*gamma + x - x0)^2/(gamma^2 + (x - x0)^2)",
            {"q": number(-8, 8), "gamma": WIDTH, "x0": INSIDE},
            (), ("a", *_seen("x0", "gamma")), "usual", input="other"),
    ),
    "Physics and engineering": _of(
        "other",
        Law("Planck (wavelength)", "a/(x^5*(exp(b/x) - 1))", {"b": AMOUNT},
            ("peak = b/4.965114232",), ("a", *_seen("b/5")), "never"),
        Law("Maxwell–Boltzmann", "a*x^2*exp(-x^2/(2*s^2))", {"s": AMOUNT},
            ("most_probable = sqrt(2)*s",), ("a", *_seen("sqrt(2)*s")), "never"),
        Law("Lennard-Jones", "4*epsilon*((sigma/x)^12 - (sigma/x)^6)", {"sigma": CENTRE},
            ("r_min = 2^(1/6)*sigma",), ("epsilon", *_seen("2^(1/6)*sigma")), "never"),
        Law("Morse potential", "D*(1 - exp(-a*(x - r0)))^2", {"a": RATE, "r0": INSIDE},
            ("stiffness = 2*D*a^2",), ("D",), "usual"),
        Law("Catenary", "a*cosh((x - x0)/w)", {"x0": INSIDE, "w": WIDTH}, (), ("a",), "usual"),
        Law("Van Deemter", "A + B/x + C*x", {}, ("optimum = sqrt(B/C)",),
            ("B", "C", *_seen("sqrt(B/C)")), "never"),
        Law("Cauchy dispersion", "A + B/x^2", {}, (), ("A", "B"), "never"),
    ),
}
# fmt: on
LAWS = {law.name: law for group in GROUPS.values() for law in group}
