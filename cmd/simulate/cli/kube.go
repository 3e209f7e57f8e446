package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/command/kube"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func (a *app) kubeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kube SCENARIO",
		Short: "Run the bots as shards on a Kubernetes cluster",
		Long: `Run a scenario's bots as an Indexed Job, through your kubectl, against a server
that "simulate serve" started, or your own through the scenario's adapter. Follow
the shards, merge their reports, and clean up.

The pods are sent the scenario, its world, scripts and adapter as they were built
here, and the files that the world reads. npm packages, Go worlds and other compiled
programs must be in the image.`,
		Example: `  simulate kube arena --bots 4000 --shards 4 --image registry.test/simulate \
    --server game-1.test:7777 --fingerprint FINGERPRINT`,
	}
	flags := addScenarioFlags(cmd)
	job, order := kube.Job{Name: kube.NewName()}, kube.Order{}
	cmd.Flags().IntVar(&order.Shards, "shards", 0, "share the bots among `N` pods")
	cmd.Flags().StringVar(&job.Image, "image", "", "run this `IMAGE`, whose entry point is simulate")
	remote := addRemoteFlags(cmd)
	cmd.Flags().StringVar(&job.Secret, "secret", "", "take the token from the key \"token\" of the Secret `NAME`, not from SIMULATE_TOKEN")
	cmd.Flags().StringVar(&job.CPU, "cpu", "1", "request this many `CORES` for each pod")
	cmd.Flags().StringVar(&job.Memory, "memory", "512Mi", "request this `SIZE` of memory for each pod")
	cmd.Flags().StringVar(&job.PodPatch, "pod-patch", "", "change each pod by the strategic merge patch in `FILE`")
	include := cmd.Flags().StringArray("include", nil, "send the pods the file or folder at `PATH` too; repeatable")
	printOnly := cmd.Flags().Bool("print", false, "print the manifest, and create nothing")
	cluster := addClusterFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("print", "json")
	cmd.MarkFlagsMutuallyExclusive("print", "out")
	cmd.AddCommand(a.kubeFollowCommand())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		order.Server, order.Fingerprint, order.CAFile, order.Wait = remote.Address, remote.Trust.Fingerprint, remote.Trust.CAFile, cluster.watch.Wait
		if err := checkJob(job, order); err != nil {
			return err
		}
		scenario, world, err := a.loadForPods(cmd.Context(), args[0], flags, order.Shards)
		if err != nil {
			return err
		}
		switch adapted := scenario.Adapter.String() != ""; {
		case adapted && !*printOnly:
			order.Start = time.Now().Add(order.Wait + scenario.Ramp + scenario.Warmup)
		case adapted || job.Secret != "":
		case *printOnly:
			job.Secret = "simulate-token"
		case token() == "":
			return errors.New("the pods need the server's token: set SIMULATE_TOKEN, or name a Secret with --secret")
		}
		job.Length = scenario.Ramp + scenario.Warmup + scenario.Duration
		if job.Parcel, err = kube.Pack(order, scenario, world, *include); err != nil {
			return err
		}
		if len(job.Sent) > 0 {
			a.notef("sending the pods %s", figure.Clip(strings.Join(job.Sent, ", "), 1000))
		}
		if len(job.LeftOut) > 0 {
			a.notef("The image must have these in its working directory, since they are too large to send, hidden or hold a private key: %s", figure.Clip(strings.Join(job.LeftOut, ", "), 1000))
		}
		if *printOnly {
			return a.printManifest(cmd.Context(), job, cluster.watch.Kubectl)
		}
		cluster.watch.Scenario = scenario.File
		return a.followJob(cmd.Context(), cluster, flags.json, func(ctx context.Context) (*report.Report, error) {
			return cluster.watch.Launch(ctx, job, token())
		})
	}
	return cmd
}

var errNoWait = errors.New("--shard-wait must be more than 0, because the pods need time to start")

func checkJob(job kube.Job, order kube.Order) error {
	switch {
	case order.Shards < 1 || order.Shards > kube.MaxShards:
		return fmt.Errorf("say how many pods share the bots with --shards, from 1 to %d", kube.MaxShards)
	case order.Server == "":
		return errors.New("shards share one server, and no pod runs server.command: start it yourself, or with `simulate serve`, and name it with --server")
	case job.Image == "":
		return errors.New("name the pods' image with --image; the Dockerfile in simulate's source builds one")
	case order.Wait <= 0:
		return errNoWait
	}
	return quic.Trust{Fingerprint: order.Fingerprint, CAFile: order.CAFile}.Check()
}

// loadForPods finds here the mistakes that every pod would find.
func (a *app) loadForPods(ctx context.Context, name string, flags *scenarioFlags, shards int) (_ *scenarios.Scenario, world game.Source, _ error) {
	scenario, err := scenarios.Load(name, flags.overrides...)
	if err != nil {
		return nil, world, err
	}
	// A world's program may be in the image alone.
	if len(scenario.World.Exec) == 0 {
		g, err := load.Game(ctx, scenario, a.worlds)
		if err == nil {
			err = g.CheckLinks()
		}
		if err != nil {
			return nil, world, err
		}
		world = g.Source
	}
	return scenario, world, run.Shard{Count: shards}.Check(scenario.Bots, true)
}

func (a *app) printManifest(ctx context.Context, job kube.Job, kubectl kube.Kubectl) error {
	if err := job.WriteManifest(ctx, kubectl, a.stdout); err != nil {
		return err
	}
	if job.Secret != "" {
		a.notef("The pods take the token from the key \"token\" of the Secret %s, which is not in this manifest.", job.Secret)
	}
	a.notef("After kubectl create, get the report with: simulate kube follow %s", job.Name)
	return nil
}

func (a *app) kubeFollowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "follow JOB",
		Short: "Follow and merge a Job that was created from a printed manifest",
		Args:  cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON, and nothing else, on standard output")
	cluster := addClusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cluster.watch.Wait <= 0 {
			return errNoWait
		}
		return a.followJob(cmd.Context(), cluster, *asJSON, func(ctx context.Context) (*report.Report, error) {
			return cluster.watch.Attach(ctx, args[0])
		})
	}
	return cmd
}

// clusterFlags are shared by the commands that follow a Job.
type clusterFlags struct {
	watch    kube.Watch
	out      string
	watching *watchFlags
}

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	f := &clusterFlags{}
	cmd.Flags().StringVarP(&f.watch.Kubectl.Namespace, "namespace", "n", "", "use this `NAMESPACE`, not kubectl's own")
	cmd.Flags().StringVar(&f.watch.Kubectl.Context, "context", "", "use this kubectl `CONTEXT`, not the current one")
	cmd.Flags().DurationVar(&f.watch.Wait, "shard-wait", 2*time.Minute, "give each pod this `TIME` to start")
	cmd.Flags().StringVar(&f.out, "out", "", "keep the merged run in `DIR`")
	f.watching = addWatchFlags(cmd)
	return f
}

func (a *app) followJob(ctx context.Context, f *clusterFlags, asJSON bool, follow func(context.Context) (*report.Report, error)) error {
	if err := prepare(f.out); err != nil {
		return err
	}
	if f.watch.Log = a.stderr; f.watching.dashboard(asJSON) {
		f.watch.Log = io.Discard
	}
	var rep *report.Report
	err := a.watch(ctx, f.watching, asJSON, &f.watch, func(ctx context.Context) (err error) {
		rep, err = follow(ctx)
		return err
	})
	if err != nil {
		return err
	}
	return a.conclude(rep, asJSON, f.out)
}

// kubeShardCommand is what a pod runs. It exits with 0 once it has written a report, whatever the verdict.
func (a *app) kubeShardCommand() *cobra.Command {
	return &cobra.Command{
		Use: kube.ShardCommand, Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			order, err := kube.Unpack(args[0])
			if err != nil {
				return err
			}
			options := run.Options{Shard: run.Shard{Count: order.Shards, Wait: order.Wait, Start: order.Start}}
			if options.Shard.Index, err = strconv.Atoi(os.Getenv("JOB_COMPLETION_INDEX")); err != nil {
				return errors.New("JOB_COMPLETION_INDEX is not set, so this process is not running in a pod of an Indexed Job")
			}
			ctx := cmd.Context()
			g, err := a.loadGame(ctx, order.Scenario, &scenarioFlags{overrides: order.Overrides})
			if err != nil {
				return err
			}
			server := target.Remote{Address: order.Server, Trust: quic.Trust{Fingerprint: order.Fingerprint, CAFile: order.CAFile}}
			if g, options.Server, err = a.meetServer(ctx, g, &remoteFlags{server}); err != nil {
				return err
			}
			g.Notes = append(g.Notes, order.Differences(g.Source)...)
			session := run.New(g, options)
			return kube.Feed(ctx, a.stdout, order.Shards, session.Report, func() (*report.Report, error) { return session.Run(ctx) })
		},
	}
}
