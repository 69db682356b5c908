package cli

// ballast returns memory that counts as in use, so that the garbage collector waits
// for 8 MiB more garbage than it would. A run keeps so little that it would
// otherwise collect all the time. The system does not supply memory that is never touched.
func ballast() []byte { return make([]byte, 8<<20) }
