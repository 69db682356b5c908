package gate_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/gate"
)

func keyPair(tb testing.TB) (private, public []byte) {
	tb.Helper()
	private, public, err := gate.GenerateKey()
	if err != nil {
		tb.Fatal(err)
	}
	return private, public
}

func TestSignedReport(t *testing.T) {
	private, public := keyPair(t)
	_, stranger := keyPair(t)
	report := must(forgeReport().Encode())
	signed := must(gate.Sign(report, private))

	if v := must(verify(signed, gate.VerifyOptions{PublicKey: public})); !v.Signed || v.KeyID == "" || v.Report.Passed != 10 {
		t.Errorf("with the key: %+v", v)
	}
	if v := must(verify(signed, gate.VerifyOptions{})); !v.Signed || v.KeyID != "" {
		t.Errorf("without a key: %+v", v)
	}
	base64Of := func(data []byte) []byte { return base64.StdEncoding.AppendEncode(nil, data) }
	swapped := bytes.Replace(signed, base64Of(report), base64Of(must(richBundle().Report.Encode())), 1)
	inconsistent := must(gate.Sign(bytes.Replace(report, []byte("accept"), []byte("reject"), 1), private))
	for name, tt := range map[string]struct{ data, key []byte }{
		"another key":          {signed, stranger},
		"another report":       {swapped, public},
		"no signature":         {report, public},
		"signed but incorrect": {inconsistent, public},
	} {
		if _, err := verify(tt.data, gate.VerifyOptions{PublicKey: tt.key}); !isRefusal(err) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSignedBundle(t *testing.T) {
	private, public := keyPair(t)
	other, _ := keyPair(t)
	bundle := richBundle()
	signed, options := signedBy(private, bundle), gate.VerifyOptions{PublicKey: public, Estimator: plusMinus(500)}
	if v := must(verify(signed, options)); !v.Signed || v.KeyID == "" || v.Bundle.Table.Len() != 3 {
		t.Errorf("with the key: %+v", v)
	}
	for name, data := range map[string][]byte{"another key": signedBy(other, bundle), "no signature": encoded(bundle)} {
		if _, err := verify(data, options); !isRefusal(err) {
			t.Errorf("%s: %v", name, err)
		}
	}
	// The signature is of the report alone, and must still pin every value after it.
	for _, at := range leaves(signed) {
		edited := bytes.Clone(signed)
		edited[(at[0]+at[1])/2] ^= 1
		if _, err := verify(edited, options); err == nil {
			t.Errorf("%s still verifies as %s", signed[at[0]:at[1]], edited[at[0]:at[1]])
		}
	}
}

func TestEnvelopeChecksWithPlainEd25519(t *testing.T) {
	private, public := keyPair(t)
	var envelope struct {
		PayloadType string `json:"payloadType"`
		Payload     []byte `json:"payload"`
		Signatures  []struct {
			Sig []byte `json:"sig"`
		} `json:"signatures"`
	}
	if err := json.Unmarshal(must(gate.Sign(must(forgeReport().Encode()), private)), &envelope); err != nil {
		t.Fatal(err)
	}
	block, _ := pem.Decode(public)
	key, _ := must(x509.ParsePKIXPublicKey(block.Bytes)).(ed25519.PublicKey)
	message := fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(envelope.PayloadType), envelope.PayloadType, len(envelope.Payload), envelope.Payload)
	if !ed25519.Verify(key, message, envelope.Signatures[0].Sig) {
		t.Error("the signature is not over DSSE's pre-authentication encoding")
	}
}

func TestUnusableKeys(t *testing.T) {
	private, public := keyPair(t)
	_, err := gate.Sign([]byte("{}"), public)
	wantError(t, err, "not a private key")
	_, err = gate.Sign([]byte("{}"), []byte("words"))
	wantError(t, err, "openssl genpkey")
	// An empty key file must not turn the check off.
	_, err = verify(must(gate.Sign(must(forgeReport().Encode()), private)), gate.VerifyOptions{PublicKey: []byte{}})
	wantError(t, err, "Ed25519")
}
