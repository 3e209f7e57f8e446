package extern

import (
	"path/filepath"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/testkit/testenv"
)

func TestAWorldThatCannotGoOnSaysWhere(t *testing.T) {
	t.Parallel()
	inStep := func(code string) string {
		return "import { dots } from './dots.js';\ninterface Erased {}\nfunction inner() {\n" + code + "\n}\nexport const world = () => dots({ step() { inner(); } });"
	}
	for name, test := range map[string]struct{ code, kind, message, location string }{
		"throws":          {inStep(`throw new RangeError('no floor');`), fault.Crash, "RangeError: no floor", "world.ts:4"},
		"exits":           {inStep(`process.exit(0);`), fault.Crash, "process.exit(0)", "world.ts:4"},
		"is killed":       {inStep(`console.log('last words'); process.kill(process.pid, 'SIGKILL');`), fault.Crash, "last words", "."},
		"never returns":   {inStep(`for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);`), fault.Hang, "did not return", "world.ts:4"},
		"throws on load":  {"\nthrow new Error('no level');", fault.Crash, "no level", "world.ts:2"},
		"awaits for ever": {`await new Promise(() => {}); export {};`, fault.Hang, "top-level await", "."},
		"is async":        {`import { dots } from './dots.js'; export const world = () => dots({ async step() {} });`, fault.Crash, "cannot be async", "."},
		"lacks a method":  {`export const world = () => ({ step() {} });`, fault.Crash, "has no createBody, removeBody, readPose, writePose", "."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := resolve(t, project(t, files{"world.ts": test.code}))
			host, c := startHost(t, g), g.Layout.Collections[0]
			w := host.Open(engine.Options{})
			w.Step(1, 1)
			fault := faultOf(t, host.Collect())
			equal(t, "kind and place", []string{fault.Kind, filepath.Base(fault.Location)}, []string{test.kind, test.location})
			contains(t, fault.Message, test.message)
			if test.location == "world.ts:4" {
				contains(t, fault.Stack, "inner\n", "world.ts:6\n")
			}
			w.Create(0, c, "late", c.NewRow(nil))
			w.Read(0, make(layout.Vector, c.Width()))
			equal(t, "the fault stands", faultOf(t, host.Collect()), fault)
		})
	}
}

func TestAProgramThatIsNoWorldIsACrash(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "sh")
	for script, want := range map[string]string{
		"echo starting; sleep 60":   `"starting\n" where a frame should start`,
		"echo no level >&2; exit 7": "exited (exit status 7); it last printed:\nno level",
	} {
		scenario := project(t, files{"world.sh": script}, "world={exec: [sh, world.sh]}")
		contains(t, faultOf(t, startHost(t, resolve(t, scenario)).Collect()).Message, want)
	}
}

func TestPrintingLeavesThePipeAlone(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": `import { writeSync } from 'node:fs'; import { dots } from './dots.js';
export const world = () => dots({ step() {
  console.log('through the console');
  process.stdout.write('through the stream\n');
  if (process.platform !== 'win32') writeSync(1, 'through the descriptor\n');
} });`}))
	host := startHost(t, g)
	host.Open(engine.Options{}).Step(1, 1)
	must(t, host.Collect())
}
