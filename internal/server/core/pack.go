package core

import (
	"cmp"

	"simulate.example/simulate/internal/net/wire"
)

// snapshotBytes is the most that all the datagrams of one snapshot may hold.
func (s *Server) snapshotBytes() int {
	return cmp.Or(s.config.Game.Scenario.Server.SnapshotBytes, wire.MaxDatagram)
}

// draft is one client's snapshot, before it is cut into datagrams.
type draft struct {
	// entries are the client's own rows, which every part repeats, and then the others.
	entries []byte
	// cuts are where the own rows end in entries, and then each part but the last.
	cuts []int
	// limit is where the last part must end, and left the bytes that it and any further ones may take.
	limit, left int
	// repeated is the size of a part with nothing but its header and the own rows.
	repeated int
	datagram []byte
}

// pack encodes the client's own rows, and then as many others as fit. It goes
// on next time from where it stopped, so that none starves.
func (d *draft) pack(header *wire.Header, v *view, budget int) {
	var sent *partedSnapshot
	if v.parts != nil {
		sent, header.Part = &v.parts.snapshots[v.sequence%64], wire.Part{Count: 1, Before: v.parts.datagrams}
		sent.serials, sent.starts = sent.serials[:0], sent.starts[:0]
	}
	d.datagram = header.Append(d.datagram[:0])
	d.entries, d.left, d.limit = d.entries[:0], budget, min(budget, wire.MaxDatagram)-len(d.datagram)
	for i := range v.entries {
		if entry := &v.entries[i]; entry.own {
			d.add(entry)
		}
	}
	d.cuts, d.repeated = append(d.cuts[:0], len(d.entries)), len(d.datagram)+len(d.entries)
	at := v.cursor
	for range v.entries {
		if at >= len(v.entries) {
			at = 0
		}
		entry := &v.entries[at]
		if unchanged := entry.known && entry.row.lastChange <= entry.since; !entry.own && !unchanged {
			if !d.add(entry) && (sent == nil || !d.addToNewPart(entry)) {
				header.Complete, v.cursor = false, at
				return
			}
			if sent != nil {
				sent.note(entry.row.serial, len(d.cuts)-1)
			}
		}
		at++
	}
}

// add appends an entry if it fits the last part.
func (d *draft) add(entry *viewEntry) bool {
	row, before := entry.row, len(d.entries)
	switch {
	case entry.leaving:
		d.entries = wire.AppendGone(d.entries, row.serial)
	case entry.known:
		d.entries = append(d.entries, row.delta(entry.since)...)
	default:
		d.entries = wire.AppendEnter(d.entries, row.serial, entry.own, row.entity.Layout, row.entity.Name, row.values)
	}
	if len(d.entries) > d.limit {
		d.entries = d.entries[:before]
		return false
	}
	entry.carried, entry.behindSince = entry.carried|1, 0
	return true
}

// addToNewPart starts another part with an entry, if there is room for that.
func (d *draft) addToNewPart(entry *viewEntry) bool {
	end := len(d.entries)
	d.left -= d.repeated + end - d.cuts[len(d.cuts)-1]
	d.limit = end + min(d.left, wire.MaxDatagram) - d.repeated
	if len(d.cuts) == wire.MaxParts || !d.add(entry) {
		return false
	}
	d.cuts = append(d.cuts, end)
	return true
}

// send hands over each part as a datagram, and returns how many there were.
func (d *draft) send(c *client, send func(player int, payload []byte)) int {
	for part, start := range d.cuts {
		end := len(d.entries)
		if part+1 < len(d.cuts) {
			end = d.cuts[part+1]
		}
		if c.view.parts != nil {
			c.header.Part.Index, c.header.Part.Count = part, len(d.cuts)
			c.view.parts.datagrams++
		}
		d.datagram = append(append(c.header.Append(d.datagram[:0]), d.entries[:d.cuts[0]]...), d.entries[start:end]...)
		send(c.player, d.datagram)
	}
	return len(d.cuts)
}
