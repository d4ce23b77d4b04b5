"""Skills from outside practice: finding sources, and having the language model read them."""
