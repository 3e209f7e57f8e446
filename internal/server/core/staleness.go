package core

import "simulate.example/simulate/internal/model/measure"

// countLeftOut adds a full snapshot to the tick's account, with how far behind
// it leaves the client on each changed row that did not fit.
func (v *view) countLeftOut(account *measure.Snapshots) {
	step, previous := v.sent[v.sequence%64].step, v.sent[max(v.sequence-1, 1)%64].step
	account.Full++
	for i := range v.entries {
		entry := &v.entries[i]
		if entry.carried&1 != 0 {
			continue
		}
		if entry.behindSince == 0 {
			// A row that has not changed since it was last sent is only waiting to be acknowledged.
			if (entry.known || entry.carried != 0) && (entry.leaving || entry.row.lastChange <= previous) {
				continue
			}
			entry.behindSince = previous
		}
		account.AddStale(int(step - entry.behindSince))
	}
}
