package target

import "github.com/assay-eval/assay/internal/adapter/subprocess"

// Census says how a function's calls used processes. It is zero for any other target.
func (a *Adapter) Census() subprocess.Census {
	if function, ok := a.Target.(*functionTarget); ok {
		return function.pool.Census()
	}
	return subprocess.Census{}
}
