package demo

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
)

// topic is one of the shop's rules, and the ways that customers ask about it.
type topic struct {
	tag       string
	subjects  []string
	questions []string
	// answer takes the subject and the figure, which is usual but for the exceptions.
	answer, usual string
	exceptions    map[string]string
}

var (
	products  = []string{"helmet", "battery", "bike", "trailer", "frame", "tyre", "lock", "saddle", "pump", "jacket", "basket", "mirror"}
	countries = []string{"Norway", "Switzerland", "Ireland", "Portugal", "Greece", "France", "Spain", "Poland", "Austria", "Italy"}
)

var topics = []topic{
	{
		tag: "returns", subjects: products,
		questions: []string{
			"How long do I have to return a %s?", "Can I still return the %s I bought last week?", "What is the return period for my %s?",
			"I changed my mind about the %s. Until when can I return it?", "Can I send the %s back?",
		},
		answer: "You can return a %s within %s.", usual: "30 days",
		exceptions: map[string]string{"helmet": "14 days", "battery": "14 days", "bike": "60 days", "trailer": "60 days"},
	},
	{
		tag: "warranty", subjects: products,
		questions: []string{
			"How long is the warranty on a %s?", "My %s broke. Is it under warranty?", "What warranty comes with the %s?",
			"When does the warranty on my %s end?", "Is there a guarantee on the %s?",
		},
		answer: "The warranty on a %s lasts %s.", usual: "2 years",
		exceptions: map[string]string{"bike": "5 years", "frame": "5 years", "battery": "1 year", "tyre": "1 year"},
	},
	{
		tag: "shipping", subjects: countries,
		questions: []string{"How much is shipping to %s?", "What do you charge for shipping to %s?", "I live in %s. What is the postage?", "Is delivery to %s free?"},
		answer:    "Shipping to %s costs %s.", usual: "5 euros",
		exceptions: map[string]string{"Norway": "19 euros", "Switzerland": "19 euros", "Ireland": "12 euros", "Portugal": "12 euros"},
	},
	{
		tag: "delivery", subjects: countries,
		questions: []string{"When will my order arrive in %s?", "How many working days to %s?", "Will a parcel to %s arrive this week?", "How soon would it arrive in %s?"},
		answer:    "An order to %s will arrive in %s.", usual: "3 working days",
		exceptions: map[string]string{"Norway": "7 working days", "Ireland": "7 working days", "Greece": "7 working days"},
	},
	{
		tag: "hours", subjects: []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"},
		questions: []string{
			"How late is the workshop open on %s?", "Are you open on %s evening?", "Until when can I come to the workshop on %s?",
			"What are the workshop hours on %s?", "When do you close on %s?",
		},
		answer: "On %s the workshop is open until %s.", usual: "18:00",
		exceptions: map[string]string{"Saturday": "14:00", "Thursday": "21:00"},
	},
}

// casesCSV asks every question about every subject.
func casesCSV() ([]byte, error) {
	rows := [][]string{{"id", "input", "reference", "tags"}}
	for _, t := range topics {
		for _, subject := range t.subjects {
			for _, question := range t.questions {
				reference := fmt.Sprintf(t.answer, subject, cmp.Or(t.exceptions[subject], t.usual))
				rows = append(rows, []string{fmt.Sprintf("q%03d", len(rows)), fmt.Sprintf(question, subject), reference, t.tag})
			}
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}
