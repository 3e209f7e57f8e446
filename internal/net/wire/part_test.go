package wire

import (
	"encoding/hex"
	"testing"
)

func TestAPartAndItsAcknowledgementHaveTheirBytes(t *testing.T) {
	want := Header{Complete: true, Sequence: 5, Step: 10, Part: Part{Index: 2, Count: 3, Before: 300}}
	var got Header
	payload := want.Append(nil)
	if _, err := got.Decode(payload); err != nil || got != want || got.Datagram() != 303 || hex.EncodeToString(payload) != "0203050a000000000000000203ac02" {
		t.Errorf("%x was read as %+v, %v", payload, got, err)
	}
	for _, part := range []Part{{Index: 3, Count: 3}, {Count: MaxParts + 1}} {
		if (&Header{Part: part}).InRange() {
			t.Errorf("%+v was accepted", part)
		}
	}

	var in Input
	payload = (&Input{Sequence: 1, Ack: 5, Missing: 0b101}).Append(nil, nil)
	if err := in.Decode(payload, nil); err != nil || in.Missing != 0b101 || hex.EncodeToString(payload) != "010105000005" {
		t.Errorf("%x was read as %+v, %v", payload, in, err)
	}
	if err := in.Decode(payload[:len(payload)-1], nil); err != nil || in.Missing != 0 {
		t.Errorf("with no mask: %+v, %v", in, err)
	}
}
