package sample

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"simulate.example/simulate/internal/model/evidence"
)

func TestOnlyInferenceOutlastsARunThatIsCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		truth := func(context.Context, evidence.Request) (*evidence.Truth, error) { return nil, nil }
		for x, want := range map[*Examiner]time.Duration{{}: partingTime, {Truth: truth}: 0} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			began := time.Now()
			parting, stop := x.parting(ctx)
			<-parting.Done()
			if got := time.Since(began) - time.Minute; got != want {
				t.Errorf("it went on for %v, want %v", got, want)
			}
			stop()
			cancel()
		}
	})
}
