"""A results folder: a manifest, and Arrow parts that are only ever added."""
