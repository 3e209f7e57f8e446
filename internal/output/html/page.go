// Package html renders reports as HTML: one run, or the trend of many. A page is
// one file that asks the network for nothing, and only its map and its episodes'
// pictures need its script. The package knows nothing of where reports come from.
package html

import (
	"bytes"
	"fmt"
	"html/template"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// templates are parsed when a page is written, so that other commands do not pay for it.
func templates() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"assets":   bundled,
		"clean":    clean,
		"prose":    prose,
		"words":    func(line string) []string { return strings.Split(figure.Clean(line), " ") },
		"sentence": view.Sentence,
		"colour":   causeColour,
		"plural":   figure.Plural[int],
		"seconds":  view.Seconds,
		"when":     when,
		"percent":  func(fraction float64) string { return fmt.Sprintf("%.1f", 100*fraction) },
	}).ParseFS(files, "*.tmpl")
}

// Write renders one run, with such of its episodes as fit.
func Write(w io.Writer, r *report.Report, episodes ...Episode) error {
	page, err := newRunPage(r, episodes)
	if err != nil {
		return err
	}
	return execute(w, "run.tmpl", page)
}

// execute writes nothing unless the whole page can be rendered.
func execute(w io.Writer, name string, data any) error {
	all, err := templates()
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := all.ExecuteTemplate(&html, name, data); err != nil {
		return fmt.Errorf("render the page: %w", err)
	}
	_, err = html.WriteTo(w)
	return err
}

func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2 Jan 2006 15:04 UTC")
}

// clean takes any kind of string, or a pointer to one.
func clean(text any) string { return figure.Clean(reflect.Indirect(reflect.ValueOf(text)).String()) }

// prose sets what stands between backticks as code.
func prose(text string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(figure.Clean(text)), "`")
	html := parts[0]
	for pair := range slices.Chunk(parts[1:], 2) {
		if len(pair) == 2 {
			html += "<code>" + pair[0] + "</code>" + pair[1]
		} else {
			html += "`" + pair[0]
		}
	}
	return template.HTML(html)
}

// causeColours is how many the style sheet has.
const causeColours = 20

// causeColour is the class that gives a cause one colour wherever it appears.
func causeColour(name string) string {
	at := slices.Index(cause.All, cause.Kind(name))
	if at < 0 || cause.Kind(name) == cause.Unexamined {
		return "rest"
	}
	return fmt.Sprintf("k%d", at%causeColours)
}
