//go:build unix

package usage

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"
)

const burnEach = 300 * time.Millisecond

func TestATreeIsMeasuredFromItsFirstReading(t *testing.T) {
	if os.Getenv("BE_THE_GRANDCHILD") != "" {
		for orders := bufio.NewScanner(os.Stdin); orders.Scan(); fmt.Println() {
			for until := Of().CPU + burnEach; Of().CPU < until; {
				continue
			}
		}
		return
	}
	shell := exec.Command("/bin/sh", "-c", `"$0" -test.run=`+t.Name()+"; true", os.Args[0])
	shell.Env = append(os.Environ(), "BE_THE_GRANDCHILD=1")
	orders, inErr := shell.StdinPipe()
	answers, outErr := shell.StdoutPipe()
	if err := errors.Join(inErr, outErr, shell.Start()); err != nil {
		t.Fatal(err)
	}
	burn := func() {
		fmt.Fprintln(orders)
		if _, err := answers.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
	}
	busy, idle := TreeMeter{Root: shell.Process.Pid}, TreeMeter{Root: shell.Process.Pid}
	burn()
	busy.Read()
	burn()
	idle.Read()
	if used := busy.Finish(); used.CPU < burnEach || used.CPU > burnEach*3/2 || used.RSS < 1<<20 {
		t.Errorf("%v of work in a grandchild read as %+v", burnEach, used)
	}
	if used := idle.Finish(); used.CPU > burnEach/6 {
		t.Errorf("no work read as %v", used.CPU)
	}
	if err := errors.Join(orders.Close(), shell.Wait()); err != nil || busy.Finish() != nil {
		t.Errorf("a tree that has ended was measured: %v", err)
	}
}
