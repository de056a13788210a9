"""Peak shapes of height 1. The parser writes them out, so every export and derivative has them."""

# The names of each shape's arguments, and its definition in them.
PEAK_SHAPES = {
    "gauss": (("x", "centre", "sd"), "exp(-((x - centre)/sd)^2/2)"),
    "lorentz": (("x", "centre", "half_width"), "1/(1 + ((x - centre)/half_width)^2)"),
    "voigt": (
        ("x", "centre", "half_width", "share"),
        "share/(1 + ((x - centre)/half_width)^2)"
        " + (1 - share)*exp(-log(2)*((x - centre)/half_width)^2)",
    ),
}
