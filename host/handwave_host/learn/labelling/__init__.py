"""Labels many takes from a few answers. `labeller` is what its users drive."""
