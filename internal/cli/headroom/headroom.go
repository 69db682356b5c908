// Package headroom holds memory that counts as in use, so that the garbage collector waits
// for 8 MiB more garbage than it would. It imports nothing, and so is set up before the
// libraries whose tables would otherwise cause several collections in every start.
package headroom

// Memory is never touched, so the system does not supply it.
var Memory = make([]byte, 8<<20)
