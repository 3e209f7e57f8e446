package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"simulate.example/simulate/report"
)

const (
	pollEvery = 500 * time.Millisecond
	// noticePolls is how long the answer to a key stays on screen.
	noticePolls = 4
	// The body has a margin on each side, the header's rows above it and the footer below.
	margin, frameRows   = 1, 4
	minWidth, minHeight = 40, 10
)

// The tabs, in order.
const (
	overviewTab = iota
	botsTab
	serverTab
	mapTab
	culpritsTab
)

var tabNames = []string{"Overview", "Bots", "Server", "Map", "Culprits"}

// dashboard is the Bubble Tea model.
type dashboard struct {
	source        Source
	report        *report.Report
	width, height int

	tab, scroll int
	// chosen is a row of the bots tab, and opened the cohort or bot that is shown in full.
	chosen  int
	opened  *subject
	helping bool

	notice     string
	noticeLeft int
	quit       bool
}

// polled carries the source's latest report.
type polled struct{ report *report.Report }

func newDashboard(source Source) dashboard { return dashboard{source: source, width: 80, height: 24} }

func (d dashboard) Init() tea.Cmd { return d.poll(0) }

// poll asks off the loop, so that keys still work while the source is slow.
func (d dashboard) poll(after time.Duration) tea.Cmd {
	return tea.Tick(after, func(time.Time) tea.Msg { return polled{d.source.Report()} })
}

func (d dashboard) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case polled:
		d.report, d.noticeLeft = message.report, max(d.noticeLeft-1, 0)
		d.opened = d.opened.refreshed(d.report)
		return d, d.poll(pollEvery)
	case tea.WindowSizeMsg:
		// A terminal that was never given a size says 0 by 0.
		if message.Width > 0 && message.Height > 0 {
			d.width, d.height = message.Width, message.Height
		}
	case tea.KeyMsg:
		return d.typed(message)
	}
	return d, nil
}

// typed splits letters that arrived together, as they do over a slow link. Pasted text is not keys.
func (d dashboard) typed(message tea.KeyMsg) (dashboard, tea.Cmd) {
	if message.Type != tea.KeyRunes || message.Paste || message.Alt {
		return d.press(message)
	}
	commands := make([]tea.Cmd, len(message.Runes))
	for i, letter := range message.Runes {
		d, commands[i] = d.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{letter}})
	}
	return d, tea.Sequence(commands...)
}

func (d dashboard) press(pressed tea.KeyMsg) (dashboard, tea.Cmd) {
	switch {
	case key.Matches(pressed, quit):
		d.quit = true
		return d, tea.Quit
	case key.Matches(pressed, addBots):
		return d.steer(fmt.Sprintf("Asked for %d more bots.", botsPerPress), func(run steerable) { run.AddBots(botsPerPress) })
	case key.Matches(pressed, removeBots):
		return d.steer(fmt.Sprintf("Asked for %d fewer bots.", botsPerPress), func(run steerable) { run.AddBots(-botsPerPress) })
	case key.Matches(pressed, stall) && d.steerable() && !d.stallable():
		d.notice, d.noticeLeft = "This server cannot be stalled.", noticePolls
	case key.Matches(pressed, stall):
		return d.steer(fmt.Sprintf("Asked for a stall of %d ms.", stallLength.Milliseconds()), func(run steerable) { run.Stall(stallLength) })
	case key.Matches(pressed, showHelp):
		d.helping, d.scroll = !d.helping, 0
	case key.Matches(pressed, nextTab):
		d.turnTo(d.tab + 1)
	case key.Matches(pressed, previousTab):
		d.turnTo(d.tab + len(tabNames) - 1)
	case key.Matches(pressed, pickTab):
		d.turnTo(int(pressed.Runes[0] - '1'))
	case key.Matches(pressed, goBack):
		d.turnTo(d.tab)
	case key.Matches(pressed, moveUp):
		d.move(-1)
	case key.Matches(pressed, moveDown):
		d.move(1)
	case key.Matches(pressed, openRow) && d.choosing():
		d.opened = subjectAt(d.report, d.chosen)
	}
	return d, nil
}

func (d *dashboard) turnTo(tab int) {
	d.tab, d.scroll, d.opened, d.helping = tab%len(tabNames), 0, nil, false
}

func (d *dashboard) move(by int) {
	if d.choosing() {
		d.chosen = clamp(d.chosen+by, subjects(d.report)-1)
	} else {
		d.scroll = clamp(d.scroll+by, d.scrollRange())
	}
}

func (d dashboard) choosing() bool {
	return d.tab == botsTab && d.opened == nil && !d.helping && d.report != nil
}

// steerable rules out a virtual run, which must repeat, and a search, which chooses its own load.
func (d dashboard) steerable() bool {
	_, can := d.source.(steerable)
	return can && d.report != nil && d.report.Mode == report.Live && d.report.Capacity == nil
}

func (d dashboard) stallable() bool {
	return d.steerable() && !slices.Contains(d.report.ServerLacks, "control")
}

func (d dashboard) steer(notice string, act func(steerable)) (dashboard, tea.Cmd) {
	d.notice, d.noticeLeft = notice, noticePolls
	if !d.steerable() {
		d.notice = "Only a single live run that has started takes bots and stalls."
		return d, nil
	}
	return d, func() tea.Msg { act(d.source.(steerable)); return nil }
}

func (d dashboard) View() string {
	if d.width < minWidth || d.height < minHeight {
		return strings.Join(wrap(fmt.Sprintf("The dashboard needs %dx%d. q quits.", minWidth, minHeight), d.width).crop(d.height), "\n")
	}
	width, height := d.bodySize()
	body := d.body()
	hidden := len(body) - height
	body = body[clamp(d.scroll, hidden):]
	screen := append(append(d.header(width), body.crop(height).pad(height)...), d.footer(hidden > 0))
	for i, line := range screen {
		screen[i] = strings.Repeat(" ", margin) + clip(line, width)
	}
	return strings.Join(screen, "\n")
}

func (d dashboard) bodySize() (width, height int) {
	return max(d.width, minWidth) - 2*margin, max(d.height, minHeight) - frameRows
}

func (d dashboard) scrollRange() int {
	_, height := d.bodySize()
	return len(d.body()) - height
}

// body is the whole of the current tab, which may be taller than the screen.
func (d dashboard) body() block {
	width, height := d.bodySize()
	switch {
	case d.helping:
		return helpPage(width)
	case d.report == nil:
		return block{faint.Render("Loading the world and starting the server…")}
	case d.opened != nil:
		return d.opened.page(d.report, width, height)
	case d.tab == botsTab:
		return botsPage(d.report, d.chosen, width, height)
	case d.tab == serverTab:
		return serverPage(d.report, width)
	case d.tab == culpritsTab:
		return culpritsPage(d.report, width)
	case d.tab == mapTab:
		return mapPage(d.report.Map, width, height)
	default:
		return overview(d.report, width, height)
	}
}

// clamp keeps n between 0 and most, and gives 0 if most is negative.
func clamp(n, most int) int { return max(min(n, most), 0) }
