"""Resolve a scenario once into plans: task tables, plugin trees and parameter values."""
