package view

// Words are the sentences of a page without its tables, so that a web page can
// say what the command says.
type Words struct {
	Lead  string
	Notes []Remark
	Next  []Step

	heading string
}

// Remark is a note, with the heading that it stands under, if any.
type Remark struct {
	Heading string
	Tone    Tone
	Text    string
}

// WordsOf returns the sentences of the page that draw makes.
func WordsOf(draw func(*Page)) Words {
	p := NewPage(Style{Markdown: true})
	draw(p)
	return p.words
}

// Under returns the notes under some headings. The empty one is that of the lead.
func (w Words) Under(headings ...string) (notes []Remark) {
	for _, note := range w.Notes {
		for _, heading := range headings {
			if note.Heading == heading {
				notes = append(notes, note)
			}
		}
	}
	return notes
}
