// Package gate decides whether evidence satisfies a release contract, and lets
// anyone check that decision later. It reads no files, and a report holds only integers.
//
// A [Contract] is a list of typed [Requirement] values. [Evaluate] applies it to
// exactly one [Observation] for each and returns a [Report]. A candidate is
// accepted only if every requirement passes: nothing is averaged. Evidence that
// does not fit the contract is an error, never a failed requirement.
//
// [Build] starts one level lower, from a [Table] of per-case results. It computes
// the observations itself, asks an [Estimator] for whatever needs statistics, and
// returns a [Bundle]: the report with the rows behind it. assay's own gates use
// [StandardEstimator]. Rows pass as a stream, into a table and to and from a file.
//
// [Verify] recomputes an encoded report or bundle, signed or not. A
// file that verifies is consistent with itself. To know that it is also the one
// you were promised, give Verify the digest or the public key that you trust.
//
// [Diff] lists the changes between two contracts and marks each loosening.
package gate
