// Package web serves assay's pages, and writes the read-only ones as a static
// site. Like the command line it parses, calls and prints: it holds no
// statistics and no SQL.
//
// # Adding pages
//
// A feature is one Go file that registers itself, and one file in templates:
//
//	func init() {
//		register(feature{
//			nav:     navEntry{Title: "Goals", Path: "/goals", Order: 20},
//			pages:   []page{{path: "/goals/{goal}", template: "goal", load: loadGoal, catalog: always}},
//			actions: []action{{path: "/goals/{goal}/notes", do: addNote}},
//			home:    []section{{order: 10, template: "home-goals", load: loadHomeGoals}},
//		})
//	}
//
//	func loadGoal(r *request) (content, error) {
//		result, err := r.app.Goals(r.ctx, app.GoalsRequest{Goal: r.PathValue("goal")})
//		r.noteOutdated(result)
//		return content{Title: "Goal", Command: commandOf(notice.Goals.On()), Data: result}, err
//	}
//
// The layout draws the navigation, title and command. The named template gets a
// [frame], whose Data is the content's. A template must keep the text of cases,
// traces, reasons and notes inside {{if $.Text}}, and forms inside
// {{if $.CanWrite}}, which is false for a viewer and in the static site. That
// site is made by following links from the home page, so a page joins it by
// setting catalog and being linked to. Build links with [link].
//
// A page reads and writes only through the operations of r.app, and hands
// [request.noteOutdated] each result that draws on an arm's latest run.
//
// An action answers a POST, and returns a [redirect] or a value for JSON. An
// error marked [invalid] is shown in the form, which keeps what was typed.
//
// Show users' text, documents, attachments, observations and diffs with the templates
// in templates/rich.html, and a whole trace with those in steps.html. A link to other
// figures or cases keeps the page's split and tags with {{$.Within}}. Explain a new
// word in terms.go, and show it with the template "terms".
//
// The other shared templates are in templates/parts.html and plot.html,
// their functions in funcs.go, and the classes in static/2-components.css. Every
// stylesheet in static is part of every page. The content security policy allows
// no inline style or script. An element with data-key is clicked by that key.
//
// In tests, newSite serves a project and newBrowser drives Chromium on it. Set
// ASSAY_SCREENSHOTS to a folder to have browser.shoot save pictures there.
package web
