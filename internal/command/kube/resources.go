package kube

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// quantity is an amount of a resource. Its m is a thousandth, also of a byte.
var quantity = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:[eE]\d+$)?)([mkMGTPE]|[KMGTPE]i)?$`)

// No node has more cores than mostCores, and no shard starts in less than leastMemory.
const mostCores, leastMemory = 1024, 4 << 20

func checkCPU(text string) error {
	switch number, unit, ok := parseQuantity(text); {
	case !ok:
		return fmt.Errorf("--cpu %q: write cores as Kubernetes does, such as 2 or 500m", text)
	case unit == "M":
		return fmt.Errorf("--cpu %q is that many million cores; did you mean %gm?", text, number)
	case unit != "" && unit != "m":
		return fmt.Errorf("--cpu %q is a size, and not a number of cores; did you mean --cpu %g, or --memory %[1]s?", text, number)
	case unit == "" && number > mostCores:
		return fmt.Errorf("--cpu %q is that many whole cores; did you mean %gm?", text, number)
	}
	return nil
}

func checkMemory(text string) error {
	number, unit, ok := parseQuantity(text)
	if !ok {
		return fmt.Errorf("--memory %q: write a size as Kubernetes does, such as 512Mi or 2Gi", text)
	}
	bytes := number * map[string]float64{"": 1, "m": 1e-3, "k": 1e3, "Ki": 1 << 10, "M": 1e6, "Mi": 1 << 20}[unit]
	if strings.ContainsAny(unit, "GTPE") || bytes >= leastMemory || number == 0 {
		return nil
	}
	meant := "Mi"
	if number < 32 {
		meant = "Gi"
	}
	return fmt.Errorf("--memory %q is only %g bytes; did you mean %g%s?", text, bytes, number, meant)
}

func parseQuantity(text string) (number float64, unit string, ok bool) {
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return number, parts[2], err == nil
}
