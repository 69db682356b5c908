package gate

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"

	"github.com/assay-eval/assay/notice"
)

// PayloadType is the DSSE payload type of a signed report.
const PayloadType = "application/vnd.assay.gate+json"

// GenerateKey returns a new Ed25519 key pair as PEM, in the forms that OpenSSL
// writes: PKCS #8 for the private key and PKIX for the public one.
func GenerateKey() (privateKey, publicKey []byte, err error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(private)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(public)
	if err := errors.Join(privateErr, publicErr); err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: signerverifier.PrivateKeyPEM, Bytes: privateDER}),
		pem.EncodeToMemory(&pem.Block{Type: signerverifier.PublicKeyPEM, Bytes: publicDER}), nil
}

// Sign wraps an encoded report in a DSSE envelope, signed with a PEM
// Ed25519 private key. Equal input gives equal bytes.
func Sign(encoded, privateKey []byte) ([]byte, error) {
	key, err := loadKey(privateKey)
	if err != nil {
		return nil, err
	}
	signer, err := dsse.NewEnvelopeSigner(key)
	if err != nil {
		return nil, err
	}
	envelope, err := signer.SignPayload(context.Background(), PayloadType, encoded)
	if err != nil {
		return nil, fmt.Errorf("cannot sign: %w", err)
	}
	return encode(envelope)
}

// openEnvelope returns the payload. Given a key, it checks the signature and returns the key's ID.
func openEnvelope(data, publicKey []byte) (payload []byte, keyID string, err error) {
	var envelope dsse.Envelope
	if err := json.Unmarshal(data, &envelope); err != nil {
		return nil, "", &VerificationError{unreadable("envelope", data, err)}
	}
	if envelope.PayloadType != PayloadType {
		return nil, "", failed("the envelope's payload type is %.80q, not %q", envelope.PayloadType, PayloadType)
	}
	if publicKey == nil {
		if payload, err = envelope.DecodeB64Payload(); err != nil {
			return nil, "", &VerificationError{err}
		}
		return payload, "", nil
	}
	key, err := loadKey(publicKey)
	if err != nil {
		return nil, "", err
	}
	verifier, err := dsse.NewEnvelopeVerifier(key)
	if err != nil {
		return nil, "", err
	}
	accepted, payload, err := verifier.VerifyAndDecode(context.Background(), &envelope)
	if err != nil {
		return nil, "", failed("the file was not signed with this key, or has changed since")
	}
	return payload, accepted[0].KeyID, nil
}

func loadKey(pemBytes []byte) (*signerverifier.ED25519SignerVerifier, error) {
	key, err := signerverifier.LoadKey(pemBytes)
	if err != nil || key.KeyType != signerverifier.ED25519KeyType {
		return nil, notice.Errorf(notice.InvalidFile, "the key is not an unencrypted Ed25519 key in PEM, such as openssl genpkey -algorithm ed25519 writes").
			Advise("make one with %s", notice.Keygen)
	}
	return signerverifier.NewED25519SignerVerifierFromSSLibKey(key)
}
