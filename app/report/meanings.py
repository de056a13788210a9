"""What the parameters and derived quantities of the named laws mean."""

import re
from typing import NamedTuple

lazy from core.functions.laws import Law


class Meaning(NamedTuple):
    word: str = ""  # to stand beside a symbol; none for a name that speaks for itself
    sentence: str = ""


_HEIGHT = Meaning("height", "The peak's height above the baseline.")
_PLATEAU = Meaning("plateau", "The whole rise, from the baseline to the plateau.")
_SCALE = Meaning("scale", "The factor that scales the curve.")
_CENTRE = Meaning("centre", "The x of the centre.")
_MIDPOINT = Meaning("midpoint", "The x at which the curve is steepest.")
_SHAPE = Meaning("shape", "The exponent that sets the curve's shape.")
_HILL = Meaning("Hill slope", "The Hill coefficient: the larger, the steeper the curve.")
_EXPONENT = Meaning("exponent", "The power to which it is raised.")
_WIDTH = Meaning("width", "The distance in x over which the curve changes.")
_SATURATION = {
    "a": Meaning("saturation", "The value that y approaches at large x."),
    "x0": Meaning("scale of x", "The x at which the curve begins to saturate."),
}
_BOUND = Meaning("", "The binding at saturation.")
_DISSOCIATION = Meaning("", "The dissociation constant: the x at which half the sites are filled.")

# By name; the number of a term in a sum is left off.
_USUAL = {
    "a": Meaning("amplitude", "The size of this term."),
    "c": Meaning("baseline", "The constant that is added to the curve."),
    "m": Meaning("slope", "The slope of the baseline or trend."),
    "m2": Meaning("quadratic", "The coefficient of the square in the baseline or trend."),
    "m3": Meaning("cubic", "The coefficient of the cube in the baseline or trend."),
    "tau": Meaning("time constant", "The time in which what remains falls by a factor of e."),
    "k": Meaning("rate", "The rate constant."),
    "x0": _CENTRE,
    "mu": _CENTRE,
    "sigma": Meaning("width", "The peak's standard deviation."),
    "gamma": Meaning("width", "Half the width at half the height."),
    "eta": Meaning("mixing", "The Lorentzian share: 0 is a Gaussian and 1 a Lorentzian."),
    "w": _WIDTH,
    "at": Meaning("position", "The x at which the change comes."),
    "b": _EXPONENT,
    "beta": _EXPONENT,
    "nu": _SHAPE,
    "p": _SHAPE,
    "h": _HILL,
    "n": _HILL,
    "f": Meaning("frequency", "The number of cycles in one unit of x."),
    "phi": Meaning("phase", "The phase at the origin, in radians."),
    "A": Meaning("prefactor", "The factor before the exponential."),
    "T0": Meaning("offset", "The temperature at which the exponent diverges."),
    "Vmax": Meaning("", "The greatest rate, which is approached at saturation."),
    "Km": Meaning("", "The Michaelis constant: the x that gives half of Vmax."),
    "Ki": Meaning("", "The inhibition constant: the smaller, the sooner the rate falls."),
    "K": Meaning("half point", "The x that gives half of Vmax."),
    "Bmax": _BOUND,
    "Kd": _DISSOCIATION,
    "ns": Meaning("nonspecific", "The slope of the binding that does not saturate."),
    "EC50": Meaning("", "The dose that gives a response halfway between the two plateaus."),
    "top": Meaning("", "The upper plateau."),
    "bottom": Meaning("", "The lower plateau."),
    "start": Meaning("", "The response at zero dose."),
    "end": Meaning("", "The response at a very large dose."),
    "mid": Meaning("", "The dose about which the curve turns. It is not the EC50."),
    "scale": Meaning("", "The x by which 63% of the rise is done."),
    "shape": _SHAPE._replace(word=""),
    "theta": Meaning("Weiss constant", "The temperature at which the curve diverges."),
    "Ea": Meaning("", "The activation energy, if x is a temperature."),
    "endpoint": Meaning("", "The equivalence point, where the curve is steepest."),
    "ke": Meaning("elimination", "The rate constant of elimination."),
    "ka": Meaning("absorption", "The rate constant of absorption."),
    "mode": Meaning("", "The x of the peak."),
    "fc": Meaning("corner", "The frequency at which the response is down by 3 dB."),
    "half_life": Meaning("", "The time in which what remains falls by half."),
    "half_time": Meaning("", "The time to get halfway to the plateau."),
    "doubling_time": Meaning("", "The time in which the growing part doubles."),
    "steepest_slope": Meaning("", "The slope where the curve is steepest."),
    "lag": Meaning("", "Where the steepest tangent meets the baseline."),
    "median": Meaning("", "The x by which half of the rise is done."),
    "sd": Meaning("", "The standard deviation of the Gaussian whose integral this is."),
    "optimum": Meaning("", "The x at which the curve turns."),
    "t_max": Meaning("", "The time of the peak."),
    "area": Meaning("", "The whole area between this term and the baseline."),
    "alpha": Meaning("", "The anodic share of the two transfer coefficients."),
    "FWHM": Meaning("", "The full width at half the height."),
    "period": Meaning("", "The length of one cycle."),
    "Q": Meaning("quality factor", "The larger it is, the weaker the damping."),
    "peak": Meaning("", "The x of the peak."),
    "most_probable": Meaning("", "The x of the peak."),
    "r_min": Meaning("", "The distance at which the energy is least."),
    "stiffness": Meaning("", "The force constant: the curvature at the minimum."),
}
_SEASONS = {
    "a0": Meaning("level", "The mean level at the origin."),
    "a": Meaning("cosine", "The amplitude of this harmonic's cosine."),
    "b": Meaning("sine", "The amplitude of this harmonic's sine."),
    "q": Meaning("bend", "How the rate of growth changes."),
}
_ACTIVATION = {"B": Meaning("", "The activation energy over the gas constant.")}
_DEPTH = Meaning("well depth", "The depth of the minimum.")
# Where a name means something else, by a pattern for the law's name. The first match counts.
_SPECIAL: dict[str, dict[str, Meaning]] = {
    "seasons|Periodic": _SEASONS,
    "[Ss]tep": {"a": Meaning("height", "The height of the step.")},
    "break": {"a": Meaning("slope change", "How much the slope changes at the break.")},
    "Logistic|Gompertz|Richards|plateau|Weibull": {"a": _PLATEAU, "x0": _MIDPOINT},
    "Error function": {"a": Meaning("half height", "Half the height of the step.")},
    "Two-site": {"B": _BOUND, "K": _DISSOCIATION},
    "tangent|Langevin": _SATURATION,
    "Asymmetric": {"s": Meaning("asymmetry", "It is 1 for a symmetric curve.")},
    "Hormesis": {"f": Meaning("stimulation", "The slope of the rise at low doses.")},
    "cutoff": {"a": _SCALE, "xc": Meaning("cutoff", "The x beyond which the power law dies away.")},
    "Critical": {"a": _SCALE, "xc": Meaning("critical point", "The x of the transition.")},
    "[Pp]ower|Logarithm|Reciprocal|Titration|Absorption": {"a": _SCALE},
    "Curie": {"C": Meaning("Curie constant", "The factor that scales the curve.")},
    "Antoine|Vogel": _ACTIVATION,
    "Butler": {
        "j0": Meaning("exchange", "The exchange current."),
        "ka": Meaning("anodic", "The anodic transfer coefficient, times F/RT."),
        "kc": Meaning("cathodic", "The cathodic transfer coefficient, times F/RT."),
    },
    "Log-normal": {"a": _HEIGHT, "s": Meaning("width", "The standard deviation of ln x.")},
    "peak": {"a": _HEIGHT},
    "slit": {"a": _HEIGHT, "w": Meaning("width", "From the centre to the first minimum.")},
    "Driven": {
        "a": _SCALE,
        "x0": Meaning("resonance", "The natural frequency."),
        "gamma": Meaning("damping", "The full width of the resonance in power."),
    },
    "Low-pass": {"a": Meaning("gain", "The response at low frequencies.")},
    "Fano": {"q": Meaning("asymmetry", "The Fano parameter.")},
    "Planck": {"a": _SCALE, "b": Meaning("hc/kT", "The second radiation constant over T.")},
    "Maxwell": {"a": _SCALE, "s": Meaning("spread", "The standard deviation along one axis.")},
    "Lennard": {"epsilon": _DEPTH, "sigma": Meaning("diameter", "Where the energy is zero.")},
    "Morse": {
        "D": _DEPTH,
        "a": Meaning("narrowness", "The larger it is, the narrower the well."),
        "r0": Meaning("bond length", "The distance at which the energy is least."),
    },
    "Deemter": {
        "A": Meaning("eddy", "The term of eddy diffusion."),
        "B": Meaning("diffusion", "The term of longitudinal diffusion."),
        "C": Meaning("transfer", "The term of resistance to mass transfer."),
    },
    "Cauchy": {
        "A": Meaning("index", "The refractive index at long wavelengths."),
        "B": Meaning("dispersion", "How the index rises at short wavelengths."),
    },
}
SLOPE = Meaning("slope", "The change in y for one unit of x.")
INTERCEPT = Meaning("intercept", "The value of y at x = 0.")


def meaning_in(law: Law, name: str) -> Meaning:
    special = next((own for pattern, own in _SPECIAL.items() if re.search(pattern, law.name)), {})
    known = _USUAL | special
    return known.get(name) or known.get(name.rstrip("0123456789"), Meaning())
