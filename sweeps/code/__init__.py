"""Load a user's code, describe it for the manifest, and try it."""
