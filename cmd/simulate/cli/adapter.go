package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/run/target/nodeadapter"
	"simulate.example/simulate/scenarios"
)

var adapters = map[string]adapter.Dial{}

// RegisterAdapter lets --adapter choose a protocol of your own by this name. Call it before [Main].
func RegisterAdapter(name string, dial adapter.Dial) { adapters[name] = dial }

func registeredAdapter(name string) (*target.Adapter, error) {
	if len(adapters) == 0 {
		return nil, errors.New("this program has no adapters by name; write the scenario's adapter as a .ts or .js file, or build a program that calls cli.RegisterAdapter")
	}
	if adapters[name] == nil {
		return nil, errors.New(suggest.Unknown("adapter", name, slices.Sorted(maps.Keys(adapters))))
	}
	return &target.Adapter{Name: name, Dial: adapters[name]}, nil
}

// addAdapterFlags adds the flags for a server with its own loop or protocol.
func (f *remoteFlags) addAdapterFlags(cmd *cobra.Command) {
	cmd.Flags().Func("adapter", "talk to --server through the protocol adapter with this `NAME`; --server may then be a URL", func(name string) (err error) {
		f.Adapter, err = registeredAdapter(name)
		return err
	})
	cmd.Flags().StringVar(&f.Probe, "probe", "", "take the server's ticks and queries from its probe at `HOST:PORT`, or at tcp://HOST:PORT")
}

// overScenario is the flags, with the scenario's adapter and URL for what they leave
// out. An adapter is left with no address if each run is to start the server.
func (f *remoteFlags) overScenario(s *scenarios.Scenario) (remote target.Remote, err error) {
	remote = f.Remote
	if remote.Adapter == nil && s.Adapter.Name != "" {
		if remote.Adapter, err = registeredAdapter(s.Adapter.Name); err != nil {
			return remote, fmt.Errorf("%s: %w", s.Where("adapter"), err)
		}
	} else if remote.Adapter == nil && s.Adapter.String() != "" {
		if remote.Adapter, err = nodeadapter.For(s); err != nil {
			return remote, err
		}
	}
	switch {
	case remote.Address != "":
	case remote.Adapter == nil && s.ServerURL != "":
		err = fmt.Errorf("%s: bots need an adapter to speak to this server; add one, such as `adapter: ./adapter.ts`", s.Where("server.url"))
	case s.ServerURL == "" && s.Adapter.String() != "":
		err = fmt.Errorf("%s: say where the adapter finds the server, with server.url or --server", s.Where("adapter"))
	case s.ServerURL == "" && remote != (target.Remote{}):
		err = errors.New("--fingerprint, --ca, --adapter and --probe need --server")
	case len(s.ServerCommand) == 0:
		remote.Address = s.ServerURL
	}
	return remote, err
}
