package tui

import (
	"time"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
)

// What one key press does to a run.
const (
	botsPerPress = 10
	stallLength  = 150 * time.Millisecond
)

func bind(label, does string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
}

var (
	nextTab     = bind("tab →", "next tab", "tab", "right", "l")
	previousTab = bind("shift+tab ←", "previous tab", "shift+tab", "left", "h")
	pickTab     = bind("1-5", "tabs", "1", "2", "3", "4", "5")
	moveUp      = bind("↑ k", "move up", "up", "k")
	moveDown    = bind("↓ j", "move down", "down", "j")
	openRow     = bind("enter", "open", "enter")
	goBack      = bind("esc", "back", "esc", "backspace")
	addBots     = bind("+", "add 10 bots", "+", "=")
	removeBots  = bind("-", "remove 10 bots", "-", "_")
	stall       = bind("s", "stall one tick for 150 ms", "s")
	showHelp    = bind("?", "help", "?")
	quit        = bind("q", "quit", "q", "ctrl+c")
)

// keyHelp uses no adaptive colour, which would ask the terminal for its background.
var keyHelp = help.Model{ShortSeparator: "   ", FullSeparator: "      ", Styles: help.Styles{
	ShortKey: bold, ShortDesc: faint, FullKey: bold,
}}

func (d dashboard) footer(scrolls bool) string {
	keys := []key.Binding{pickTab}
	switch {
	case d.helping || d.opened != nil:
		keys = append(keys, goBack)
	case d.tab == botsTab:
		keys = append(keys, bind("↑↓", "choose", "up"), openRow)
	case scrolls:
		keys = append(keys, bind("↑↓", "scroll", "up"))
	}
	if d.steerable() {
		keys = append(keys, bind("+/-", "bots", "+"))
	}
	if d.stallable() {
		keys = append(keys, bind("s", "stall", "s"))
	}
	return keyHelp.ShortHelpView(append(keys, showHelp, quit))
}

func helpPage(width int) block {
	keys := keyHelp.FullHelpView([][]key.Binding{
		{nextTab, previousTab, moveUp, moveDown, bind("enter", "open a cohort or bot", "enter"), goBack},
		{addBots, removeBots, stall, bind("q", "stop and print the report", "q")},
	})
	return stack(titled("Keys", "", width, lines(keys)), titled("Reading it", "", width, wrap(
		"Figures cover everything measured so far. A chart has one bar for each second, or for more in a long run. "+
			"n/a is a figure that was not measured.\n\n"+
			"Only a live run takes bots and stalls. One that did is marked as changed by hand, here and in its report.", width)))
}
