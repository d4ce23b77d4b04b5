"""The knowledge graph: triples, rules, equivalences and schema."""
