package fieldtype

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEachTypeRoundsAndClamps(t *testing.T) {
	for _, c := range []struct {
		spelling    string
		value, want float64
		clamps      bool
	}{
		{"u8", 255.4, 255, false}, {"u8", 255.5, 255, true}, {"u8", -0.5, 0, false}, {"i8", -200, -128, true},
		{"bool", 0.4, 0, false}, {"bool", 1, 1, false}, {"bool", 2, 1, true},
		{"[walk, swim, fly]", 2, 2, false}, {"[walk, swim, fly]", 3, 2, true}, {"[walk]", -1, 0, true},
		{"i16*0.01", 0.3549, 0.35, false}, {"i16*0.01", -0.125, -0.12, false}, {"i16*0.01", 327.674, 327.67, false},
		{"i16*0.01", 400, 327.67, true}, {"i16*0.01", math.Inf(-1), -327.68, true},
		{"u8*2.5", 6.3, 7.5, false}, {"u8*2.5", 1000, 637.5, true},
		{"degrees", 725.5, 725.5, false}, {"radians", 0.1, float64(float32(0.1)), false}, {"f64", 1e300, 1e300, false},
	} {
		if codec := Of(c.spelling); codec.Round(c.value) != c.want || codec.Clamps(c.value) != c.clamps {
			t.Errorf("%+v: got %v, %t", c, codec.Round(c.value), codec.Clamps(c.value))
		}
		if !math.IsNaN(Of(c.spelling).Miss(math.NaN(), 0)) {
			t.Errorf("%s hides NaN", c.spelling)
		}
	}
}

func TestAnglesDifferTheShortWayRound(t *testing.T) {
	for _, c := range []struct {
		spelling          string
		value, sent, want float64
	}{
		{"degrees", -90, 270, 0}, {"degrees", 359, 1, -2}, {"degrees", 1, 359, 2}, {"degrees", 1085, 0, 5}, {"degrees", 10, 0, 10},
		{"degrees", -89.877, float64(float32(270.123)), 0}, {"radians", -math.Pi / 2, float64(float32(1.5 * math.Pi)), 0},
		{"radians", 0.5 + 2*math.Pi, 0.25, 0.25}, {"f32", -90, 270, -360},
	} {
		if got := Of(c.spelling).Miss(c.value, c.sent); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestEveryCountOfAScaledTypeIsOneScaleFromTheNext(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, scale := range []float64{0.01, 0.1, 0.003, 1.0 / 256, 7, MinScale, MaxScale} {
		codec := Of(Scaled("i32", scale))
		for range 1000 {
			count := float64(random.Int32N(math.MaxInt32) - 1<<30)
			value := codec.Value(count)
			if codec.Count(value) != count || codec.Round(value) != value || codec.Miss(codec.Value(count+1), value) != scale {
				t.Fatalf("count %v at a scale of %v", count, scale)
			}
		}
	}
}

func TestABadTypeSaysWhatToWrite(t *testing.T) {
	for spelling, want := range map[string]string{
		"": "unknown type", "int": "radians, degrees", "f32*0.1": "cannot have a scale", "*": "cannot have a scale",
		"i16*0": "out of range", "i16*-1": "out of range", "i16*NaN": "out of range",
		"[]": "is empty", "[a, a]": "listed twice", "[a, ]": "cannot be a name", "[a\x1b]": "cannot be a name",
		Names([]string{"-1", "0"}): "-1 is a number", Names([]string{"a,b"}): "cannot be a name", Names([]string{""}): "cannot be a name",
		"[" + strings.Repeat("a,", MaxNames) + "a]": "past the limit of 256",
	} {
		if _, err := Parse(spelling); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", spelling, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, spelling := range []string{"bool", "i16*0.01", "[walk, swim]", "[a*b,nan]"} {
		f.Add(spelling, 1.5)
	}
	f.Fuzz(func(t *testing.T, spelling string, value float64) {
		c, err := Parse(spelling)
		if err != nil || math.IsNaN(value) {
			return
		}
		if rounded := c.Round(value); c.Round(rounded) != rounded || c.Clamps(rounded) {
			t.Errorf("%v rounds to %v, and that to %v", value, rounded, c.Round(rounded))
		}
		if again, err := Parse(Names(c.Words)); c.Words != nil && (err != nil || !slices.Equal(again.Words, c.Words)) {
			t.Errorf("%q was not read back: %v", c.Words, err)
		}
	})
}
