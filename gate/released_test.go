package gate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

// The first release wrote the bundles in testdata/released, so they are never written
// again. Their runs have groups, UNKNOWN verdicts and refusals.
var releasedBundles = []struct {
	file, digest string
	decision     gate.Decision
	// covers holds of an observation of the kind that the bundle is kept for.
	covers func(gate.Observation) bool
}{
	{"corrected.json", "1fc7be3a59aecffac6bc8023a30c41fe8efd32fae45d33dd485bc811d65639e8", gate.Reject,
		func(o gate.Observation) bool { return o.Correction == gate.OwnLabels && o.Slice != "" }},
	{"borrowed.json", "c6d101e2298b5e61e72d8029dae4b61b8d8756fc7cab41957388babc5dc4efe7", gate.Reject,
		func(o gate.Observation) bool { return o.Correction == gate.Borrowed && o.Difference != nil }},
	{"no_worse.json", "29aa87329c1beadb24664783add12eeb26dd2aeade42f066ad5393e9d1e9717f", gate.Accept,
		func(o gate.Observation) bool { return o.Correction == gate.OwnLabels && o.Difference != nil }},
	{"measured.json", "8112153bc47b09e8cb0a75dd11f62fcea67ee0dfcc010d37ef6fd1f9803dd531", gate.Reject,
		func(o gate.Observation) bool { return o.Metric == "cost.mean" && o.Difference != nil }},
}

func released(file string) []byte {
	return must(os.ReadFile(filepath.Join("testdata", "released", file)))
}

func TestReleasedBundlesVerify(t *testing.T) {
	for _, bundle := range releasedBundles {
		t.Run(bundle.file, func(t *testing.T) {
			data := released(bundle.file)
			v, err := verify(data, gate.VerifyOptions{Digest: must(evidence.ParseID("sha256:" + bundle.digest))})
			if err != nil {
				t.Fatal(err)
			}
			if v.Report.Decision != bundle.decision || v.Bundle.Table.Len() != 90 || !slices.ContainsFunc(v.Report.Observations, bundle.covers) {
				t.Errorf("%s on %d rows, with the observations %+v", v.Report.Decision, v.Bundle.Table.Len(), v.Report.Observations)
			}

			oneUnitWider := func(s gate.Sample) (gate.Estimate, error) {
				e, err := gate.StandardEstimator(s)
				e.Low -= gate.Precision
				return e, err
			}
			if _, err := verify(data, gate.VerifyOptions{Estimator: oneUnitWider}); !isRefusal(err) {
				t.Errorf("with other intervals: %v", err)
			}
		})
	}
}

func TestReleasedSignatureVerifies(t *testing.T) {
	options := gate.VerifyOptions{PublicKey: released("signer.pub")}
	data := released("corrected.json")
	if v, err := verify(data, options); err != nil || v.KeyID == "" {
		t.Fatalf("got %+v and %v", v, err)
	}
	if _, err := verify(bytes.Replace(data, []byte("=F"), []byte("=P"), 1), options); !isRefusal(err) {
		t.Errorf("with a label changed: %v", err)
	}
}
