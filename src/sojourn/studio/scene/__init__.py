"""Turns a simulation, from any front end, into the layers that the canvas draws."""

from sojourn.studio.scene.scene import SAMPLED, Frame, Scene

__all__ = ["SAMPLED", "Frame", "Scene"]
