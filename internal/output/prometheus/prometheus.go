// Package prometheus serves the figures of a run in progress to Prometheus. It
// knows the run only as successive reports.
package prometheus

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"simulate.example/simulate/report"
)

// Endpoint is a listening /metrics.
type Endpoint struct {
	// URL is where to scrape.
	URL    string
	server *http.Server
}

// ListenAddress completes what a user typed. A port with no host is on loopback.
func ListenAddress(typed string) (string, error) {
	address := typed
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return "", fmt.Errorf("%q is not an address; write a port such as 9464, or a host and port such as 0.0.0.0:9464", typed)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

// Listen serves the report that latest returns at each scrape, which is nil before the run starts.
func Listen(typed string, latest func() *report.Report) (*Endpoint, error) {
	address, err := ListenAddress(typed)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(latest))
	routes := http.NewServeMux()
	// Each scrape builds a report on the bots' machine, so few may run at once.
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 2}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }() // It ends at Close.
	return &Endpoint{URL: "http://" + listener.Addr().String() + "/metrics", server: server}, nil
}

// Close stops serving.
func (e *Endpoint) Close() error { return e.server.Close() }
