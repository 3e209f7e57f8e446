package scenarios

import (
	"net/netip"
	"net/url"
	"strings"
)

// Adapter says how bots speak to a team's own server. At most one field is set.
type Adapter struct {
	// Module is the path of a TypeScript or JavaScript file that exports `connect`.
	Module string `json:",omitempty"`
	// Name is an adapter that is compiled into the binary.
	Name     string    `json:",omitempty"`
	Colyseus *Colyseus `json:",omitempty"`
}

// Colyseus is a room that bots join with the project's own Colyseus client.
type Colyseus struct {
	Room string `json:"room"`
	// Options are those of joinOrCreate.
	Options map[string]any `json:"options"`
	// State gives, by collection, the map in the room's state that holds its rows. The default has the collection's name.
	State map[string]string `json:"state"`
	// Seq is the field of the room's input that takes each input's number, if it has one.
	Seq string `json:"seq"`
}

// String names the adapter in messages and reports. It is empty if there is none.
func (a Adapter) String() string {
	if a.Colyseus != nil {
		return "colyseus"
	}
	return a.Module + a.Name
}

func (a *Adapter) shape() shape {
	name := a.Module + a.Name
	short := text(&name).then(func(n *node) {
		switch {
		case IsModule(name):
			a.Module = name
		case strings.ContainsAny(name, `/\`):
			n.want("a .ts or .js file")
		default:
			a.Name = name
		}
	})
	both := section(
		key{"colyseus", optional(&a.Colyseus, (*Colyseus).shape), "A Colyseus room, which needs no code."},
	).orShort(short)
	if name != "" {
		both.show = short.show
	}
	return both
}

func (c *Colyseus) shape() shape {
	return section(
		key{"room", text(&c.Room), "The name that the server defines the room by."},
		key{"options", params(&c.Options).shownIf(false), "The options that each bot joins with."},
		key{"state", dictionary(&c.State, text).atMost(maxEntries), "The map in the room's state that holds each collection. Default: the one of the same name."},
		key{"seq", text(&c.Seq), "The seqField of the room's defineInput, which bots then count up from 1."},
	).require("room", "arena")
}

// ownServerKeys belong to the `server` section, and are never sent to a server.
func (s *Scenario) ownServerKeys() []key {
	command := list(&s.ServerCommand, argument).atMost(maxEntries).then(func(n *node) {
		if len(s.ServerCommand) > 0 && s.ServerCommand[0] == "" {
			n.want("a program and its arguments, such as [node, server.js]")
		}
	})
	return []key{
		{"command", command, "The program that starts your own server, and its arguments. It runs in the scenario's folder."},
		{"url", loopbackURL(&s.ServerURL), "Where the adapter finds your own server, on this machine. With a command, port 0 takes a free port."},
	}
}

func (s *Scenario) checkOwnServer(root *node) {
	server := root.child("server")
	if len(s.ServerCommand) > 0 && s.ServerURL == "" {
		server.child("command").fail(`say where this server will listen, such as url: "ws://127.0.0.1:8080"`)
	}
	if s.Adapter.Colyseus == nil {
		return
	}
	if server == nil || server.child("inputs") == nil {
		s.Server.Inputs = "queue"
	} else if !s.Server.Acknowledges() {
		server.child("inputs").fail("a Colyseus room acknowledges inputs, and does not number its steps; write queue or newest")
	}
}

// loopbackURL keeps a scenario, which may come from anyone, from aiming load at another machine.
func loopbackURL(value *string) shape {
	checked := text(value).then(func(n *node) {
		u, err := url.Parse(*value)
		if err != nil || u.Scheme == "" || u.Host == "" {
			n.want(`a URL, such as "ws://127.0.0.1:8080"`)
		} else if ip, err := netip.ParseAddr(u.Hostname()); !strings.EqualFold(u.Hostname(), "localhost") && (err != nil || !ip.IsLoopback()) {
			n.fail("%.100q is not a loopback address; write 127.0.0.1, and name any other host on the command line, with --server", u.Hostname())
		}
	})
	checked.show = func(path string, into map[string]string) {
		if u, err := url.Parse(*value); err == nil && u.Host != "" {
			into[path] = u.Scheme + "://" + u.Host + u.Path // the rest can hold secrets
		}
	}
	return checked
}
