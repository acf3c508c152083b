"""The ways to run a scenario: whole, tick by tick in Mesa, or as a Gymnasium environment."""
