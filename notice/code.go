package notice

// Code is a kind of error or notice. Codes are added to, and never renamed.
type Code string

// The codes of errors.
const (
	// Failed is the code of an error that has no other.
	Failed Code = "failed"
	// InvalidRequest means that what was asked for is malformed or contradicts itself.
	InvalidRequest Code = "invalid_request"
	// InvalidFile means that a file of the project, or one that was named, has a fault.
	InvalidFile Code = "invalid_file"
	// NoProject means that the folder is not in a project.
	NoProject Code = "no_project"
	// NotFound means that a name stands for nothing.
	NotFound Code = "not_found"
	// Ambiguous means that several things fit, and one must be chosen.
	Ambiguous Code = "ambiguous"
	// Exists means that something would be overwritten.
	Exists Code = "exists"
	// Incomplete means that a run lacks some of its results, or covers too few cases.
	Incomplete Code = "incomplete"
	// Stopped means that work ended early. What was done is stored.
	Stopped Code = "stopped"
	// OutOfDate means that evidence is not of the arm, judge or contract as it now stands.
	OutOfDate Code = "out_of_date"
	// Mismatch means that runs were not measured alike, and cannot be compared.
	Mismatch Code = "mismatch"
	// NeedsLabels means that there are too few labels to answer.
	NeedsLabels Code = "needs_labels"
	// BrokenSetup means that an application failed in one way on every case, so nothing was scored.
	BrokenSetup Code = "broken_setup"
	// Locked means that another assay is at the same work.
	Locked Code = "locked"
	// Refused means that the request is sound, but the project's state or rules forbid it.
	Refused Code = "refused"
)

// The codes of notices. A notice may also have an error's code.
const (
	// Unversioned means that code declares no version, so a run cannot be shown to be of it.
	Unversioned Code = "unversioned"
	// JudgeReordered means that a judge is a new one, because its prompt has another order.
	JudgeReordered Code = "judge_reordered"
	// CriterionReworded means that an edit to a criterion has left labels with its earlier wording.
	CriterionReworded Code = "criterion_reworded"
	// BorrowedCalibration means that a judge is corrected by another run's labels.
	BorrowedCalibration Code = "borrowed_calibration"
	// LabelsUnused means that a requirement takes a judge's word although labels would correct it.
	LabelsUnused Code = "labels_unused"
	// StoreTrouble means that the store could not be reached, read or written.
	StoreTrouble Code = "store_trouble"
	// ArmSkipped means that an arm's round leaves it out of an evaluation of every arm.
	ArmSkipped Code = "arm_skipped"
	// CouldShare says what a function would have saved by running its cases in one process.
	CouldShare Code = "could_share"
	// NoWorker means that work is queued, and no worker is alive to do it.
	NoWorker Code = "no_worker"
	// WorkerRefuses means that a worker's checkout or variables do not match the work.
	WorkerRefuses Code = "worker_refuses"
	// RunNote is something that happened while a run was made, or that its figures leave unsaid.
	RunNote Code = "run_note"
	// Redone means that results were made again on request, in place of others.
	Redone Code = "redone"
	// Importing says how an import is getting on.
	Importing Code = "importing"
	// NoOutputs means that a file was taken for cases, since it seems to hold no outputs.
	NoOutputs Code = "no_outputs"
	// ShownOnce means that a secret which has just been made cannot be shown again.
	ShownOnce Code = "shown_once"
)

// The codes of notices about providers' batches.
const (
	// BatchSent means that a provider has taken a batch of calls.
	BatchSent Code = "batch_sent"
	// BatchWaiting means that the work waits for a provider's batch.
	BatchWaiting Code = "batch_waiting"
	// BatchCollected means that a batch has ended, and its replies are stored.
	BatchCollected Code = "batch_collected"
	// BatchTrouble means that a batch was held up, given up or not yet deleted.
	BatchTrouble Code = "batch_trouble"
	// NotBatched means that an arm or a model is called at once, although batches were asked for.
	NotBatched Code = "not_batched"
)
