"""Sample the posterior of a population and its subjects, with no need for a gradient."""
