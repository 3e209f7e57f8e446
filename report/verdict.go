package report

// Verdict is a run's outcome in one word.
type Verdict string

// The verdicts. Running is only ever that of a live view.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	WorldFault   Verdict = "world-fault"
	Inconclusive Verdict = "inconclusive"
	Unreachable  Verdict = "unreachable"
	Interrupted  Verdict = "interrupted"
	Running      Verdict = "running"
)

// ExitCode is the status that a command ends with. That of [Interrupted] is
// Ctrl-C's; a command that was terminated ends with 143 instead.
func (v Verdict) ExitCode() int {
	switch v {
	case Pass:
		return 0
	case Fail:
		return 1
	case WorldFault:
		return 3
	case Unreachable:
		return 5
	case Interrupted:
		return 130
	default:
		return 4
	}
}
