package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/server/listener"
	"simulate.example/simulate/internal/sys/tune"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve SCENARIO",
		Short: "Run a server for bots on other machines",
		Long: `Serve a scenario's world until stopped, for one run after another. When it is
ready it prints one line of JSON with its address and its certificate's fingerprint.

To listen beyond loopback, set SIMULATE_TOKEN here and wherever the bots run.`,
		Example: `  simulate serve arena --listen 127.0.0.1:7777
  simulate arena --server 127.0.0.1:7777 --fingerprint FINGERPRINT`,
	}
	flags := addScenarioFlags(cmd)
	address := cmd.Flags().String("listen", "127.0.0.1:0", "listen at `HOST:PORT`; port 0 picks a free one")
	cert := cmd.Flags().String("cert", "", "present the certificate chain in this PEM `FILE`, not a throw-away one")
	key := cmd.Flags().String("key", "", "the certificate's key, in this PEM `FILE`")
	cmd.MarkFlagsRequiredTogether("cert", "key")
	allowStalls := cmd.Flags().Bool("allow-stalls", false, "let runs inject stalls and wakes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		g, err := a.loadGame(cmd.Context(), args[0], flags)
		if err != nil {
			return err
		}
		options, err := listener.ForRemoteRuns(*address, token(), *cert, *key, *allowStalls)
		if err != nil {
			return err
		}
		tune.Heap()
		server, err := listener.Listen(g, options)
		if _, faulty := errors.AsType[*fault.Fault](err); faulty {
			return err
		} else if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		ready := map[string]string{"address": server.Addr().String(), "fingerprint": options.Identity.Fingerprint()}
		// A server whose fingerprint nobody could read is of no use, so this failure is not held back.
		if err := json.NewEncoder(standardOutput).Encode(ready); err != nil {
			return fmt.Errorf("the server's address could not be printed: %w", err)
		}
		return cmp.Or(server.Serve(cmd.Context()), cmd.Context().Err())
	}
	return cmd
}
