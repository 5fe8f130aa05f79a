package ngbridge

// KnownTypes returns the node types that a way down can be followed through, or
// is known to end at. Any other type gives a note and no circuit.
func KnownTypes() (types []NodeType) {
	for _, rule := range nodeRules {
		if rule.kind != typeDead {
			types = append(types, rule.kind)
		}
	}
	return types
}
