package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
)

// fullSamplePath has a value in every field, and so is of no one run. Only ever add to it.
const fullSamplePath = "testdata/format1-full.json"

func TestTheFrozenSamplesOpenWhole(t *testing.T) {
	for _, path := range []string{samplePath, fullSamplePath} {
		rep := sample(t, path)
		var stored, written any
		if json.Unmarshal(readFile(t, path), &stored) != nil || json.Unmarshal([]byte(rendered(t, rep.WriteJSON)), &written) != nil {
			t.Fatal("not JSON")
		}
		again := leaves("", written, map[string]any{})
		for at, value := range leaves("", stored, map[string]any{}) {
			if now, kept := again[at]; !kept || now != value {
				t.Errorf("%s: %s was %v and is %v", path, at, value, now)
			}
		}
		rendered(t, rep.WriteMarkdown)
		rendered(t, rep.WriteJUnit)
	}
}

func leaves(path string, value any, found map[string]any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		for key, part := range value {
			leaves(path+"."+key, part, found)
		}
	case []any:
		for i, part := range value {
			leaves(fmt.Sprint(path, ".", i), part, found)
		}
	default:
		found[path] = value
	}
	return found
}

func TestTheFullSampleHasEveryField(t *testing.T) {
	filled := map[string]bool{}
	var visit func(reflect.Value)
	visit = func(at reflect.Value) {
		switch at = reflect.Indirect(at); at.Kind() {
		case reflect.Map, reflect.Slice:
			for _, part := range at.Seq2() {
				visit(part)
			}
		case reflect.Struct:
			for _, field := range fieldsOf(at.Type()) {
				name, part := at.Type().Name()+"."+field.name, at.FieldByIndex(field.field)
				empty := part.IsZero() || (part.Kind() == reflect.Map || part.Kind() == reflect.Slice) && part.Len() == 0
				filled[name] = filled[name] || !empty
				visit(part)
			}
		}
	}
	visit(reflect.ValueOf(sample(t, fullSamplePath)))
	for name, is := range filled {
		if !is {
			t.Errorf("give %s a value in %s", name, fullSamplePath)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"format":1,"verdict":"pass","digest":null,"bots":{"joined":1},"tick":{"count":1,"overruns":0},"cohorts":{"a":{}},"thresholds":[{}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		rep, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		rendered(t, rep.WriteText)
		if _, err := Read(bytes.NewReader([]byte(rendered(t, rep.WriteJSON)))); err != nil {
			t.Errorf("what was read and written does not open: %v", err)
		}
	})
}
