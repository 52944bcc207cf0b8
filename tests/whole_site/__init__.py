"""Tests of a real `arena up`. This is a package, so that they can share one site."""
