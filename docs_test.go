package simulate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ ([^\r\n]+)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestRelativeLinksLeadSomewhere(t *testing.T) {
	links := 0
	for _, pattern := range []string{"*.md", "docs/*/*.md", "examples/*.md", "examples/*/*.md"} {
		pages, _ := filepath.Glob(pattern) // The patterns are well formed.
		for _, page := range pages {
			for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
				links++
				path, anchor, _ := strings.Cut(match[1], "#")
				target := page
				if path != "" {
					target = filepath.Join(filepath.Dir(page), path)
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s links to %s, which does not exist", page, match[1])
				} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
					t.Errorf("%s links to %s, which is no heading there", page, match[1])
				}
			}
		}
	}
	if links == 0 {
		t.Error("found no links")
	}
}

// prose is a page without its code blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors are a page's headings, as GitHub spells them in links.
func anchors(t *testing.T, page string) (names []string) {
	t.Helper()
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
