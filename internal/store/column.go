package store

import (
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
)

type jsonColumn struct{ value any }

// JSON marks an argument, or a pointer to scan into, as JSON in a TEXT column.
func JSON(value any) any { return jsonColumn{value} }

func toColumn(arg any) (any, error) {
	switch v := arg.(type) {
	case int64, string:
		return arg, nil
	case *int64:
		return *v, nil
	case *string:
		return *v, nil
	case *time.Time:
		return toColumn(*v)
	case *[]byte:
		return toColumn(*v)
	case []byte:
		if v == nil {
			return []byte{}, nil
		}
		return arg, nil
	case bool:
		if v {
			return int64(1), nil
		}
		return int64(0), nil
	case time.Time:
		if v.IsZero() {
			return int64(0), nil
		}
		return v.UnixMicro(), nil
	case jsonColumn:
		if list := reflect.Indirect(reflect.ValueOf(v.value)); list.Kind() == reflect.Slice && list.Len() == 0 {
			return "[]", nil // as most lists are
		}
		text, err := json.Marshal(v.value, json.Deterministic(true))
		return string(text), err
	}
	switch v := reflect.Indirect(reflect.ValueOf(arg)); { // a pointer lets one list of fields serve Scan and Exec
	case v.Kind() == reflect.Bool:
		return toColumn(v.Bool())
	case v.CanInt():
		return v.Int(), nil
	case v.Kind() == reflect.String:
		return v.String(), nil
	}
	return nil, fmt.Errorf("cannot store a %T", arg)
}

// fromColumn leaves dest alone for the NULL of an outer join or an empty aggregate.
func fromColumn(column, dest any) error {
	switch v := column.(type) {
	case nil:
		return nil
	case int64:
		return fromInteger(v, dest)
	case int32:
		return fromInteger(int64(v), dest)
	case string:
		return fromText(v, dest)
	case bool:
		if d, ok := dest.(*bool); ok {
			*d = v
			return nil
		}
	case []byte:
		if d, ok := dest.(*[]byte); ok {
			*d = v
			return nil
		}
	}
	return fmt.Errorf("cannot scan a %T into %T", column, dest)
}

func fromInteger(n int64, dest any) error {
	switch d := dest.(type) {
	case *int64:
		*d = n
	case *bool:
		*d = n != 0
	case *time.Time:
		if *d = (time.Time{}); n != 0 {
			*d = time.UnixMicro(n).UTC()
		}
	default:
		v := reflect.Indirect(reflect.ValueOf(dest))
		if !v.CanInt() {
			return fmt.Errorf("cannot scan an integer into %T", dest)
		}
		v.SetInt(n)
	}
	return nil
}

func fromText(s string, dest any) error {
	switch d := dest.(type) {
	case *string:
		*d = s
	case jsonColumn:
		if s != "" && s != "[]" {
			return json.Unmarshal([]byte(s), d.value)
		}
	default:
		v := reflect.Indirect(reflect.ValueOf(dest))
		if v.Kind() != reflect.String {
			return fmt.Errorf("cannot scan text into %T", dest)
		}
		v.SetString(s)
	}
	return nil
}
