// Package html renders reports as HTML: one run, or the trend of many. A page is
// one file with no script, and asks the network for nothing. The package knows
// nothing of where reports come from or where pages go.
package html

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"reflect"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

//go:embed *.tmpl style.css
var files embed.FS

// templates are parsed when a page is written, so that other commands do not pay for it.
func templates() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"clean":   clean,
		"tone":    view.VerdictTone,
		"plural":  figure.Plural[int],
		"seconds": view.Seconds,
		"when":    when,
		"lines":   figure.CleanLines,
		"draw":    plot.draw,
		"percent": func(fraction float64) string { return fmt.Sprintf("%.1f", 100*fraction) },
	}).ParseFS(files, "*.tmpl", "style.css")
}

// Write renders one run.
func Write(w io.Writer, r *report.Report) error {
	page, err := newRunPage(r)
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
