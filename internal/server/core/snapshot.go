package core

// broadcast sends each of a room's clients a snapshot, on the ticks that pack one.
func (s *Server) broadcast(r *hostedRoom) error {
	settings := &s.config.Game.Scenario.Server
	if s.ticks%int64(settings.SnapshotEvery) != 0 || s.account.Passes == 0 {
		return nil
	}
	for _, c := range r.clients {
		c.view.own = c.view.own[:0]
	}
	if err := r.replica.refresh(r.Entities(), s.schedule.step, s.clients); err != nil {
		return err
	}
	visible := settings.VisibleBodies
	if visible >= len(r.replica.tree.Points) {
		visible = 0
	}
	if visible > 0 {
		r.replica.tree.Build()
	}
	for _, c := range r.clients {
		now := s.config.Clock.Now()
		if c.view.throttled(now) {
			continue
		}
		c.view.open(s.schedule.step, now)
		h := &c.header
		h.Complete, h.Sequence, h.Step, h.Due, h.Sent = true, c.view.sequence, s.schedule.step, s.schedule.due(), now
		s.packer.choose(&r.replica, c, visible)
		s.packer.pack(h, &c.view, s.snapshotBytes())
		s.account.Snapshots.Extra += s.packer.send(c, s.config.Send) - 1
		h.Queued = 0
		if s.account.Snapshots.Packed++; !h.Complete {
			c.view.countLeftOut(&s.account.Snapshots)
		}
	}
	return nil
}

// packer builds snapshots, one client at a time.
type packer struct {
	draft
	wanted []*sharedRow
	// round marks the rows in wanted; round+1 marks those that the view already has.
	round uint64
}

// choose updates a client's view to its own rows and the nearest others.
func (p *packer) choose(r *replica, c *client, visible int) {
	wanted := r.rows
	if visible > 0 {
		wanted = p.nearest(r, &c.view, visible)
	}
	p.round += 2
	for _, row := range wanted {
		row.wanted = p.round
	}
	v := &c.view
	kept := 0
	for i := range v.entries {
		entry := &v.entries[i]
		v.confirm(entry)
		if leaving := entry.row.wanted != p.round; leaving != entry.leaving {
			*entry = viewEntry{row: entry.row, own: entry.own, leaving: leaving}
		}
		if !entry.leaving {
			entry.row.wanted++
		} else if entry.known {
			if kept < v.cursor {
				v.cursor--
			}
			continue
		}
		if kept != i {
			v.entries[kept] = *entry
		}
		kept++
	}
	v.entries = v.entries[:kept]
	for _, row := range wanted {
		if row.wanted == p.round {
			row.wanted++
			v.entries = append(v.entries, viewEntry{row: row, own: row.entity.Player == c.player})
		}
	}
}

func (p *packer) nearest(r *replica, v *view, visible int) []*sharedRow {
	p.wanted = append(append(p.wanted[:0], v.own...), r.unplaced...)
	var center [3]float64
	for _, row := range v.own {
		if row.placed {
			center, visible = row.position(), visible+1
			break
		}
	}
	hits, reach := r.tree.Find(center, visible, v.reach)
	v.reach = reach
	for _, hit := range hits {
		p.wanted = append(p.wanted, r.rows[hit.Index])
	}
	return p.wanted
}
