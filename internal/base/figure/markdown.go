package figure

import (
	"regexp"
	"strings"
)

var (
	// A word joiner after @ and # keeps a forge from notifying someone or linking an issue.
	markup = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u2060", "#", "\\#\u2060", "://", `\://`, "www.", `www\.`,
	)
	listMarker = regexp.MustCompile(`^(\d*)([-+.)])(\s|-|$)`)
)

// Markdown makes a user's text safe for a list item, a heading or a table cell.
func Markdown(text string) string {
	return listMarker.ReplaceAllString(markup.Replace(strings.TrimSpace(Clean(text))), `$1\$2$3`)
}
