package html

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/internal/testkit/viewtest"
)

// frames loads every page in one browser, at a phone's width and in both colour
// schemes, and then writes down what each became.
const frames = `<!doctype html><link rel="icon" href="data:,"><pre></pre>
<iframe src="/run" style="width:1200px;color-scheme:light"></iframe>
<iframe src="/search" style="width:400px;color-scheme:dark"></iframe>
<iframe src="/trend" style="width:400px;color-scheme:light"></iframe>
<iframe src="/hostile"></iframe>
<iframe src="/control"></iframe>
<script>onload = () => { for (const frame of document.querySelectorAll("iframe")) {
  const page = frame.contentDocument, root = page.documentElement, line = page.querySelector("svg .line.c0");
  document.querySelector("pre").append([page.location.pathname, page.querySelector(".verdict")?.innerText,
    "active=" + page.querySelectorAll("script, img").length, "fits=" + (root.scrollWidth <= root.clientWidth),
    "drawn=" + (line?.getBBox().width > 100), line && getComputedStyle(line).stroke].join(" ") + "\n");
}}</script>`

func TestInChromium(t *testing.T) {
	chromium := testenv.Need(t, "chromium")
	pages := map[string]string{
		"/": frames, "/run": written(t, viewtest.Run("", 20)), "/search": written(t, viewtest.Search("", 300)),
		"/trend":   trend(t, viewtest.Search("", 300), viewtest.Search("", 310)),
		"/hostile": written(t, viewtest.Search(viewtest.Hostile, 300)),
		// The control proves that an error and a request would be noticed.
		"/control": `<script>console.error("control")</script><img src="/asked-by-control">`,
	}
	var mutex sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		if pages[r.URL.Path] == "" {
			asked = append(asked, r.URL.Path)
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, pages[r.URL.Path])
	}))
	defer server.Close()

	dom, log := browse(t, chromium, server.URL)
	for _, want := range []string{
		"/run FAIL active=0 fits=true drawn=true rgb(37, 99, 235)",
		"/search PASS active=0 fits=true drawn=true rgb(96, 165, 250)",
		"/trend PASS active=0 fits=true drawn=true rgb(37, 99, 235)",
		"/hostile PASS active=0",
	} {
		if !strings.Contains(dom, want) {
			t.Errorf("no %q in\n%s", want, dom)
		}
	}
	// A request for any other address would break the page's content policy, which the console reports.
	if console := regexp.MustCompile(`:CONSOLE.*`).FindAllString(log, -1); len(console) != 1 || !strings.Contains(console[0], `"control"`) {
		t.Errorf("the console has %q", console)
	}
	mutex.Lock()
	defer mutex.Unlock()
	if !slices.Equal(asked, []string{"/asked-by-control"}) {
		t.Errorf("the pages asked for %q", asked)
	}
}

func browse(t *testing.T, chromium, url string) (dom, log string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir(), "--enable-logging=stderr", "--dump-dom", url)
	if os.Geteuid() == 0 {
		browser.Args = append(browser.Args, "--no-sandbox") // Chromium does not start as root with one.
	}
	var stderr bytes.Buffer
	browser.Stderr = &stderr
	stdout, err := browser.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return string(stdout), stderr.String()
}
