"""Test a plugin against its contract."""

from habitus.testing.checker import Checked, ContractError, check_plugin

__all__ = ["Checked", "ContractError", "check_plugin"]
