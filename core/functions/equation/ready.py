"""Preset equations for the menu; they are fitted like any typed equation."""

READY_EQUATIONS = {
    "Exponential decay": "a*exp(-x/tau) + c",
    "Double exponential decay": "a1*exp(-x/tau1) + a2*exp(-x/tau2) + c",
    "Growth to a plateau": "a*(1 - exp(-x/tau)) + c",
    "Power law": "a*x^b",
    "Logistic": "a/(1 + exp(-k*(x - x0)))",
    "Dose–response (four parameters)": "d + (a - d)/(1 + (x/ec50)^h)",
    "Michaelis–Menten": "Vmax*x/(Km + x)",
    "Gaussian peak": "a*exp(-(x - mu)^2/(2*sigma^2)) + c",
    "Lorentzian peak": "a/(1 + ((x - x0)/gamma)^2) + c",
    "Damped sine": "a*exp(-x/tau)*sin(2*pi*f*x + phi) + c",
    "Arrhenius": "A*exp(-Ea/(8.314462618*x))",
}
