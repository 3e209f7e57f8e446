package report

// Spread sums up some samples. With none, Count is 0 and the rest are nil.
// Max is exact, and no percentile is above it.
type Spread struct {
	Count int64    `json:"count"`
	P50   *float64 `json:"p50"`
	P90   *float64 `json:"p90"`
	P99   *float64 `json:"p99"`
	Max   *float64 `json:"max"`
}

// CurvePoint says that Percentile, from 0 to 100, of the samples are at most Value.
type CurvePoint struct {
	Percentile float64 `json:"percentile"`
	Value      float64 `json:"value"`
}

// Histogram holds the samples behind a spread, so that runs can be merged exactly.
type Histogram struct {
	// Scale is how many of the histogram's whole numbers make one of the spread's units.
	Scale float64 `json:"scale"`
	// HDR is in HdrHistogram's compressed V2 encoding, in base64.
	HDR string `json:"hdr"`
}
