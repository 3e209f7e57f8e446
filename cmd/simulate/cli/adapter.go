package cli

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/run/target"
)

var adapters = map[string]adapter.Dial{}

// RegisterAdapter lets --adapter choose a protocol of your own by this name. Call it before [Main].
func RegisterAdapter(name string, dial adapter.Dial) { adapters[name] = dial }

// addAdapterFlags adds the flags for a server with its own loop or protocol.
func (f *remoteFlags) addAdapterFlags(cmd *cobra.Command) {
	cmd.Flags().Func("adapter", "talk to --server through the protocol adapter with this `NAME`; --server may then be a URL", func(name string) error {
		if len(adapters) == 0 {
			return errors.New("this program has no adapters; build one that calls cli.RegisterAdapter")
		}
		if adapters[name] == nil {
			return errors.New(suggest.Unknown("adapter", name, slices.Sorted(maps.Keys(adapters))))
		}
		f.Adapter = &target.Adapter{Name: name, Dial: adapters[name]}
		return nil
	})
	cmd.Flags().StringVar(&f.Probe, "probe", "", "take the server's ticks and queries from its probe at `HOST:PORT`")
}
