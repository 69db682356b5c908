package pattern

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// run reports whether a program matches somewhere in text, in linear time. It
// exists because package regexp finds word boundaries only around ASCII.
func run(program *syntax.Prog, text string) bool {
	// reached holds, for each instruction, one more than the offset at which it was last tried.
	reached := make([]int, len(program.Inst))
	var pending, next []uint32
	before := rune(-1)
	for at := 0; ; {
		after, size := utf8.DecodeRuneInString(text[at:])
		if size == 0 {
			after = -1
		}
		holds := assertionsBetween(before, after)
		pending = append(pending, uint32(program.Start))
		for len(pending) > 0 {
			pc := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if reached[pc] == at+1 {
				continue
			}
			reached[pc] = at + 1
			switch inst := &program.Inst[pc]; inst.Op {
			case syntax.InstMatch:
				return true
			case syntax.InstFail:
			case syntax.InstAlt, syntax.InstAltMatch:
				pending = append(pending, inst.Out, inst.Arg)
			case syntax.InstCapture, syntax.InstNop:
				pending = append(pending, inst.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(inst.Arg)&^holds == 0 {
					pending = append(pending, inst.Out)
				}
			default:
				if inst.MatchRune(after) {
					next = append(next, inst.Out)
				}
			}
		}
		if size == 0 {
			return false
		}
		pending, next, before, at = next, pending, after, at+size
	}
}

func assertionsBetween(before, after rune) syntax.EmptyOp {
	holds := syntax.EmptyOpContext(before, after) &^ (syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary)
	if isBoundary(before, after) {
		return holds | syntax.EmptyWordBoundary
	}
	return holds | syntax.EmptyNoWordBoundary
}

// isBoundary reports whether a word may start or end between two characters.
// In a script without spaces, one may at any letter.
func isBoundary(before, after rune) bool {
	if !inWord(before) || !inWord(after) {
		return inWord(before) != inWord(after)
	}
	if unicode.IsMark(after) {
		return false
	}
	return isUnspaced(before) || isUnspaced(after) || unicode.Is(unicode.Hangul, before) != unicode.Is(unicode.Hangul, after)
}

func inWord(r rune) bool {
	isAccent := unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || isAccent
}
