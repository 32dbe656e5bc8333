"""Protocols: arrays and labels in, a result table out."""

from hvs.experiments.eccentricity import HEADS, EccentricityBenchmark

__all__ = ["HEADS", "EccentricityBenchmark"]
