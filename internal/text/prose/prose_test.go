package prose

import "testing"

func TestWording(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	for _, test := range []struct{ got, want string }{
		{Count(-123456), "-123,456"},
		{Plural(1, "case"), "1 case"},
		{Plural(1200, "case"), "1,200 cases"},
		{WholePercent(0.126), "13%"},
		{List(nil), ""},
		{Some(names, 3), "a, b and 2 others"},
		{Some(names, 4), "a, b, c and d"},
		{Clip("héllo", 5), "héllo"},
		{Clip("héllo", 2), "hé…"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
	if IsSentence(" two  words ") || !IsSentence("three short words") {
		t.Error("a sentence should start at three words")
	}
}
