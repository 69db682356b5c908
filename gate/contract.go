package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Contract is the set of requirements that a release must meet. It names no
// candidate, so one contract can be frozen first and tried on many.
type Contract struct {
	ID string `json:"contract_id"`
	// Product is the digest of what is promised to users.
	Product evidence.ID `json:"product"`
	// Behavior is the digest of the behaviour specification.
	Behavior evidence.ID `json:"behavior"`
	// Policy is the digest of how it is measured: cases, graders, estimator and prices.
	Policy       evidence.ID   `json:"policy"`
	Requirements []Requirement `json:"requirements"`
}

// Canonical returns a checked copy with defaults settled and the requirements in
// byte order of ID, the order that observations must follow. The error joins an
// [*InvalidError] for each problem.
func (c Contract) Canonical() (Contract, error) {
	c.Requirements = slices.Clone(c.Requirements)
	slices.SortStableFunc(c.Requirements, func(a, b Requirement) int { return cmp.Compare(a.ID, b.ID) })

	var problems []error
	note := func(found ...*InvalidError) {
		for _, e := range found {
			if e != nil {
				problems = append(problems, e)
			}
		}
	}
	note(checkID("contract_id", c.ID), checkDigest("product", c.Product),
		checkDigest("behavior", c.Behavior), checkDigest("policy", c.Policy))
	if len(c.Requirements) == 0 {
		note(invalid("requirements", "is empty, so it would accept anything; add a requirement"))
	}
	for i, r := range c.Requirements {
		c.Requirements[i] = r.canonical()
		note(c.Requirements[i].problems()...)
		if i > 0 && r.ID == c.Requirements[i-1].ID {
			note(&InvalidError{r.ID, "id", "is used twice; rename one"})
		}
	}
	if len(problems) > 0 {
		return Contract{}, errors.Join(problems...)
	}
	return c, nil
}

// Digest returns the identity of the canonical contract.
func (c Contract) Digest() (evidence.ID, error) {
	canonical, err := c.Canonical()
	if err != nil {
		return evidence.ID{}, err
	}
	return canonical.hash(), nil
}

func (c Contract) hash() evidence.ID { return evidence.Hash("gate.contract", c) }

func checkDigest(field string, id evidence.ID) *InvalidError {
	if id.IsZero() {
		return invalid(field, "is required; give a digest as sha256:<hex>")
	}
	return nil
}
