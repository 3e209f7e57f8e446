package scenarios

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"simulate.example/simulate/internal/base/suggest"
)

// scalar is a single value. parse notes its own mistakes.
func scalar[T any](value *T, schema object, parse func(*node) T, format func(T) string) shape {
	return shape{
		read: func(n *node) { *value = parse(n) },
		show: func(path string, into map[string]string) {
			if text := format(*value); text != "" {
				into[path] = text
			}
		},
		schema: func() object { return schema },
	}
}

func text(value *string) shape {
	return scalar(value, object{"type": []string{"string", "number"}}, func(n *node) string {
		if n.scalar() == "" {
			n.want("text")
		} else if len(n.text) > maxTextBytes {
			n.fail("is longer than the limit of %d bytes; shorten it", maxTextBytes)
		}
		return n.scalar()
	}, func(s string) string { return s })
}

var nameForm = regexp.MustCompile(`^[\pL\pN_$][\pL\pM\pN_$ -]{0,63}$`)

// checkName keeps names usable in dotted paths and safe to print.
func checkName(n *node, name string) {
	if !nameForm.MatchString(name) {
		n.fail("%.70q cannot be a name; use up to 64 letters, digits, _ and -", name)
	}
}

// choice is one of a few words, in any letter case.
func choice[T ~string](value *T, what string, words ...string) shape {
	return scalar(value, object{"enum": words}, func(n *node) T {
		word := strings.ToLower(n.scalar())
		if word == "" {
			n.want("one of " + strings.Join(words, ", "))
		} else if !slices.Contains(words, word) {
			n.fail("%s", suggest.Unknown(what, n.scalar(), words))
		}
		return T(word)
	}, func(word T) string { return string(word) })
}

func boolean(value *bool) shape {
	return scalar(value, object{"type": "boolean"}, func(n *node) bool {
		switch strings.ToLower(n.scalar()) {
		case "true", "yes", "on":
			return true
		case "false", "no", "off":
		default:
			n.want("true or false")
		}
		return false
	}, strconv.FormatBool)
}

func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

func formatNumber(value float64) string {
	if math.Abs(value) < 1e15 && value == math.Trunc(value) {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

func (n *node) numberIn(least, greatest float64) float64 {
	value, ok := parseNumber(n.scalar())
	if !ok {
		n.want("a number")
	} else if value < least && greatest == math.MaxFloat64 {
		n.fail("%s is out of range; use %s or more", formatNumber(value), formatNumber(least))
	} else if value < least || value > greatest {
		n.fail("%s is out of range; use %s to %s", formatNumber(value), formatNumber(least), formatNumber(greatest))
	}
	return value
}

func number(value *float64, least, greatest float64) shape {
	schema := object{"type": "number"}
	if least > -math.MaxFloat64 {
		schema["minimum"] = least
	}
	if greatest < math.MaxFloat64 {
		schema["maximum"] = greatest
	}
	return scalar(value, schema, func(n *node) float64 { return n.numberIn(least, greatest) }, formatNumber)
}

func anyNumber(value *float64) shape { return number(value, -math.MaxFloat64, math.MaxFloat64) }

func distance(value *float64) shape { return number(value, 0, math.MaxFloat64) }

func integer(value *int, least, greatest int) shape {
	return scalar(value, object{"type": "integer", "minimum": least, "maximum": greatest}, func(n *node) int {
		if whole, ok := parseNumber(n.scalar()); !ok || whole != math.Trunc(whole) {
			n.want("a whole number")
			return least
		}
		return int(n.numberIn(float64(least), float64(greatest)))
	}, strconv.Itoa)
}

// seed is read apart from other numbers because a float64 would round it.
func seed(value *uint64) shape {
	return scalar(value, object{"type": "integer", "minimum": 0}, func(n *node) uint64 {
		whole, err := strconv.ParseUint(n.scalar(), 10, 64)
		if err == nil {
			return whole
		}
		spelled, ok := parseNumber(n.scalar())
		if !ok || spelled != math.Trunc(spelled) || spelled < 0 || spelled >= 1<<53 {
			n.want("a whole number from 0 to 2^64-1")
			return 0
		}
		return uint64(spelled)
	}, func(whole uint64) string { return strconv.FormatUint(whole, 10) })
}

// fraction is a percentage, or a number below 1.
func fraction(value *float64) shape {
	schema := object{"type": []string{"string", "number"}, "pattern": `^[0-9.]+\s*%$`, "minimum": 0, "exclusiveMaximum": 1}
	return scalar(value, schema, func(n *node) float64 {
		digits, percent := strings.CutSuffix(n.scalar(), "%")
		share, ok := parseNumber(digits)
		switch {
		case !ok || share < 0 || share > 100:
			n.want("a percentage from 0% to 100%")
		case percent:
			return shiftPoint(share, -2)
		case share >= 1:
			n.fail("%s is ambiguous; write %[1]s%%, or a fraction below 1", formatNumber(share))
		}
		return share
	}, func(share float64) string { return formatNumber(shiftPoint(share, 2)) + "%" })
}

// shiftPoint moves the decimal point, so that 0.7% is the very number 0.007.
func shiftPoint(value float64, places int) float64 {
	shifted, _ := parseNumber(strconv.FormatFloat(value, 'f', -1, 64) + "e" + strconv.Itoa(places))
	return shifted
}

var (
	unitWords = strings.NewReplacer(
		"milliseconds", "ms", "millisecond", "ms", "msec", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h",
	)
	spaceAtUnit = regexp.MustCompile(`[\s\pZ]*(\pL+)[\s\pZ]*`)
)

func (n *node) durationIn(least, greatest time.Duration) time.Duration {
	span, err := time.ParseDuration(unitWords.Replace(spaceAtUnit.ReplaceAllString(strings.ToLower(n.scalar()), "$1")))
	bare, isBare := parseNumber(n.scalar())
	switch {
	case err != nil && isBare:
		n.fail("%s has no unit; write %[1]sms or %[1]ss", formatNumber(bare))
	case err != nil:
		n.want("a time such as 100ms or 2s")
	case span < least || span > greatest:
		n.fail("%v is out of range; use %v to %v", span, least, greatest)
	}
	return span
}

func duration(value *time.Duration, least, greatest time.Duration) shape {
	schema := object{"anyOf": []object{{"type": "string", "pattern": `^([0-9.]+\s*[A-Za-zµ]+\s*)+$`}, {"const": 0}}}
	return scalar(value, schema, func(n *node) time.Duration { return n.durationIn(least, greatest) }, time.Duration.String)
}

// timestep is seconds, as a time or as a ratio, since no time spells 1/60 exactly.
func timestep(value *float64) shape {
	return scalar(value, object{"type": "string"}, func(n *node) float64 {
		above, below, isRatio := strings.Cut(strings.TrimSuffix(n.scalar(), "s"), "/")
		if !isRatio {
			return n.durationIn(time.Microsecond, time.Second).Seconds()
		}
		top, _ := parseNumber(above)
		bottom, _ := parseNumber(below)
		if seconds := top / bottom; seconds >= 1e-6 && seconds <= 1 {
			return seconds
		}
		n.want("a time of up to a second, such as 17ms or 1/60")
		return 0
	}, func(seconds float64) string {
		if rate := math.Round(1 / seconds); 1/rate == seconds {
			return "1/" + formatNumber(rate)
		}
		return formatNumber(shiftPoint(seconds, 3)) + "ms"
	}).shownIf(*value != 0)
}
