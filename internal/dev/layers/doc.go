// Package layers checks the repository against the tables in ARCHITECTURE.md:
// which packages may import which, and which package owns each table of the store.
package layers
