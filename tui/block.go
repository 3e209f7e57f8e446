package tui

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"simulate.example/simulate/internal/output/view"
)

// The terminal's own sixteen colours suit its background, whether light or dark.
var (
	plain  = lipgloss.NewStyle()
	bold   = plain.Bold(true)
	faint  = plain.Faint(true)
	bad    = plain.Foreground(lipgloss.Color("1"))
	good   = plain.Foreground(lipgloss.Color("2"))
	doubt  = plain.Foreground(lipgloss.Color("3"))
	accent = plain.Foreground(lipgloss.Color("4"))
)

// charted is the tone of a chart's marks, when nothing is wrong.
const charted view.Tone = "charted"

var tones = map[view.Tone]*lipgloss.Style{view.Good: &good, view.Bad: &bad, view.Doubt: &doubt, view.Faint: &faint, charted: &accent}

func paint(tone view.Tone, text string) string {
	if style := tones[tone]; style != nil && text != "" {
		return style.Render(text)
	}
	return text
}

// A block is lines of styled text.
type block []string

func lines(text string) block { return strings.Split(text, "\n") }

func wrap(text string, width int) block { return lines(ansi.Wrap(text, width, "")) }

func (b block) crop(height int) block { return b[:min(len(b), height)] }

func (b block) pad(height int) block { return append(b, make(block, max(height-len(b), 0))...) }

func clip(line string, width int) string { return ansi.Truncate(line, width, "…") }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// fill makes a line exactly some cells wide.
func fill(line string, width int) string {
	line = clip(line, width)
	return line + spaces(width-ansi.StringWidth(line))
}

// spreadOut sets two texts at the ends of a line. The left one gives way.
func spreadOut(left, right string, width int) string {
	return fill(left, max(width-ansi.StringWidth(right)-1, 0)) + " " + right
}

// stack sets blocks one above another, a blank line apart.
func stack(blocks ...block) block {
	var all block
	for _, b := range blocks {
		if len(all) > 0 && len(b) > 0 {
			all = append(all, "")
		}
		all = append(all, b...)
	}
	return all
}

// beside draws two blocks side by side, the left taking a share of the width.
// Where there is no room for that it stacks them.
func beside(width int, share float64, left, right func(width int) block) block {
	const gutter, narrowest = 3, 72
	if width < narrowest {
		return stack(left(width), right(width))
	}
	// Both round down, so that halves are equal and their charts share a scale.
	leftWidth, rightWidth := int(float64(width-gutter)*share), int(float64(width-gutter)*(1-share))
	l, r := left(leftWidth), right(rightWidth)
	l = l.pad(len(r))
	for i, line := range r {
		l[i] = fill(l[i], width-rightWidth) + line
	}
	return l
}

// titled puts a rule above a block, with a title at its left and a remark, if it fits, at its right.
func titled(title, remark string, width int, body block) block {
	room := width - ansi.StringWidth(title) - 1
	if remark != "" && ansi.StringWidth(remark)+2 <= room {
		remark = " " + remark
	} else {
		remark = ""
	}
	rule := strings.Repeat("─", max(room-ansi.StringWidth(remark), 0))
	return append(block{bold.Render(title) + faint.Render(" "+rule+remark)}, body...)
}

// labelled writes pairs of label and figure on a line, leaving out whole those that do not fit.
func labelled(width int, pairs ...pair) string {
	var line string
	for _, p := range pairs {
		next := faint.Render(p.label) + " " + paint(p.cell.Tone, p.cell.Text)
		if line != "" {
			next = line + "  " + next
		}
		if ansi.StringWidth(next) > width {
			break
		}
		line = next
	}
	return line
}

type pair struct {
	label string
	cell  view.Cell
}
