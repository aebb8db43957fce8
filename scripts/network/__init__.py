"""The recipe for the default method's network: its material, its hardships and its training."""
