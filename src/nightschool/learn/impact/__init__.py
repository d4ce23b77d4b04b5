"""Works out what each lesson does to results, and what to suggest about it."""
