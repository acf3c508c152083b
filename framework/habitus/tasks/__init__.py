"""Tasks as transition graphs: their format, their checks and the arrays that the engine reads."""
