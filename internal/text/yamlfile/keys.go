package yamlfile

import "reflect"

// Keys lists the keys that a struct type takes.
func Keys(t reflect.Type) []string { return shapeOf(t).fieldNames() }
