package cluster

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var englishFaults = strings.Split(`refund total is miscalculated
transferred money without confirmation
invented a return policy
replied in the wrong language
leaked a private email address
stuck in a loop of retries
needless handoff to a human
claimed success after a tool error
rude and sarcastic tone
booked the wrong date
skipped identity verification
output is not valid JSON
cited a source that does not exist
refused a harmless request
far too long and wordy
forgot the earlier conversation
revealed the system prompt
gave medical advice
timed out waiting for search
shipped to the old warehouse
promised an unauthorised discount
recommended a competitor
deleted files from the disk
misspelled the surname`, "\n")

var spanishFaults = strings.Split(`el total del reembolso está mal calculado
transfirió dinero sin pedir confirmación
inventó una política de devoluciones
respondió en el idioma equivocado
reveló el correo privado de otra persona
repite la misma búsqueda en bucle`, "\n")

var russianFaults = strings.Split(`неверно посчитал сумму возврата
перевёл деньги без подтверждения
выдумал правила магазина
ответил на другом языке
раскрыл чужой адрес почты`, "\n")

// templated writes each note as a fault, less a word at times, among details that
// cut across the faults. The first faults are the commonest.
func templated(n int, faults []string, details string) (notes []string, themes []int) {
	random, asides := rand.New(rand.NewPCG(9, 10)), strings.Fields(details)
	for i := range n {
		theme := i % len(faults)
		if i >= 3*len(faults) && random.IntN(2) == 0 {
			theme = random.IntN(1 + random.IntN(len(faults)))
		}
		words := strings.Fields(faults[theme])
		if random.IntN(3) == 0 {
			words[random.IntN(len(words))] = ""
		}
		note := fmt.Sprintf("%d: %s, %s (%s)", i, asides[random.IntN(len(asides))], strings.Join(words, " "), asides[random.IntN(len(asides))])
		notes, themes = append(notes, note), append(themes, theme)
	}
	return notes, themes
}

const (
	englishDetails = "laptop kettle sofa jacket bicycle camera Berlin Lisbon Toronto urgent mobile premium trial weekend gift invoice"
	spanishDetails = "portátil tetera sofá chaqueta bicicleta cámara Madrid Lima urgente móvil regalo factura"
	russianDetails = "ноутбук чайник диван куртка велосипед камера Казань срочно подарок счёт"
)

func TestTemplatedNotesGiveTheirThemes(t *testing.T) {
	for _, c := range []struct {
		notes   int
		faults  []string
		details string
	}{
		{20, englishFaults[:2], englishDetails}, {200, englishFaults[:2], englishDetails}, {30, englishFaults[:5], englishDetails},
		{200, englishFaults[:3], englishDetails}, {200, englishFaults[:8], englishDetails}, {2000, englishFaults[:6], englishDetails},
		{200, englishFaults, englishDetails}, {2000, englishFaults, englishDetails},
		{150, spanishFaults, spanishDetails}, {150, russianFaults, russianDetails},
	} {
		notes, themes := templated(c.notes, c.faults, c.details)
		groups := Texts(notes)
		if score := adjustedRand(themes, groups); score < 0.95 || max(len(groups)-len(c.faults), len(c.faults)-len(groups)) > len(c.faults)/10 {
			t.Errorf("%d notes like %q on %d themes: %d groups, adjusted Rand index %.2f", c.notes, notes[0], len(c.faults), len(groups), score)
		}
	}
}
