package promptfoo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
)

// Every arm of a project answers every case. A test of promptfoo's may have its own provider, or list
// the providers and prompts that it is for. An arm then hands such a case to one of its [bridgeArm.Others].

// testsOwnArms returns the providers that tests name for themselves, and tells each case which is its own.
func (c *converter) testsOwnArms(sent prompt) map[string]bridgeArm {
	arms, names := map[string]bridgeArm{}, map[string]string{}
	for _, each := range c.cases {
		written := each.test.get("provider")
		if written == nil {
			continue
		}
		if names[written.json()] == "" {
			arm, err := c.onlyArm(written, sent)
			if err != nil {
				c.notConverted(written, "this test's provider: %v", err)
				each.expect = []judge.Spec{undecided(each, written)}
				continue
			}
			names[written.json()] = "provider" + strconv.Itoa(len(arms)+1)
			arms[names[written.json()]] = arm
		}
		each.parts.set("provider", textNode(written.Place, names[written.json()]))
	}
	return arms
}

// routeCases joins the arms that tests share out between them. That needs groups of arms which do
// not overlap and are of one size, except that a group of one stands in for all.
func (c *converter) routeCases(planned []plannedArm) []plannedArm {
	groups, groupOf := c.groupsOf(planned)
	if len(groups) == 1 && len(groups[0]) == len(planned) {
		return planned
	}
	widest := slices.MaxFunc(groups, func(a, b []int) int { return cmp.Compare(len(a), len(b)) })
	used := slices.Sorted(slices.Values(slices.Concat(groups...)))
	fits := len(slices.Compact(slices.Clone(used))) == len(used) &&
		!slices.ContainsFunc(groups, func(group []int) bool { return len(group) == 0 || len(group) != 1 && len(group) != len(widest) }) &&
		!slices.ContainsFunc(c.cases, func(each *testCase) bool { return each.test.get("provider") != nil })
	for i, each := range c.cases {
		list := cmp.Or(each.test.get("providers"), each.test.get("prompts"))
		switch {
		case len(groups[groupOf[i]]) == len(planned):
		case !fits:
			c.notConverted(list, "this test is for only some of the arms, or none: give such tests a project of their own")
			each.expect = []judge.Spec{undecided(each, list)}
		default:
			c.changed(list, "tests list their own providers or prompts, so those are joined into arms that send each case to its own")
			if len(groups) > 1 {
				each.parts.set("provider", textNode(list.Place, "group"+strconv.Itoa(groupOf[i]+1)))
			}
		}
	}
	if !fits {
		return planned
	}
	joined := make([]plannedArm, len(widest))
	for place := range joined {
		var members []plannedArm
		for _, group := range groups {
			members = append(members, planned[group[min(place, len(group)-1)]])
		}
		joined[place] = joinArms(members)
	}
	return joined
}

// groupsOf returns each different list of arms that a case is for, and which of them is each case's.
func (c *converter) groupsOf(planned []plannedArm) (groups [][]int, groupOf []int) {
	for _, each := range c.cases {
		var own []int
		for i, arm := range planned {
			if arm.takes(each.test) {
				own = append(own, i)
			}
		}
		at := slices.IndexFunc(groups, func(group []int) bool { return slices.Equal(group, own) })
		if at < 0 {
			at, groups = len(groups), append(groups, own)
		}
		groupOf = append(groupOf, at)
	}
	return groups, groupOf
}

// joinArms returns an arm that hands the cases of each group to that group's member.
func joinArms(members []plannedArm) plannedArm {
	if len(members) == 1 {
		return members[0]
	}
	const mostNamed = 2
	joined := plannedArm{bridged: bridgeArm{Others: map[string]bridgeArm{}}}
	var names []string
	for i, member := range members {
		joined.bridged.Others["group"+strconv.Itoa(i+1)] = member.bridged
		names = append(names, member.name)
	}
	if len(names) > mostNamed {
		names = []string{names[0], "others"}
	}
	joined.name = strings.Join(names, "-and-")
	return joined
}
